#include <gtest/gtest.h>

#include "report/finding.hpp"

namespace refrace::test {
namespace {

SourceLine at(const char* file, std::uint32_t line) { return {.file = file, .line = line}; }

std::string race_with_a_read_of_the_payload(std::vector<SourceLine> lines) {
  const Stack read{.lines = {at("refrace/payload.hpp", 9), at("refrace/detail/binding.hpp", 5)}};
  return signature({.kind = FindingKind::DataRace, .stacks = {read, {.lines = std::move(lines)}}});
}

TEST(Signature, ARaceOnThePayloadIsKnownByTheLineThatDestroysIt) {
  EXPECT_EQ(race_with_a_read_of_the_payload({at("refrace/payload.hpp", 20), at("lib/ptr.hpp", 24)}),
            "data-race payload | payload from ptr.hpp:24");
}

TEST(Signature, WrappersAreLookedThrough) {
  EXPECT_EQ(race_with_a_read_of_the_payload({at("refrace/payload.hpp", 20),
                                             at("include/c++/12/bits/stl_construct.h", 88),
                                             at("include/c++/12/optional", 287),
                                             at("refrace/handle.hpp", 29), at("lib/pool.hpp", 31)}),
            "data-race payload | payload from pool.hpp:31");
}

}  // namespace
}  // namespace refrace::test
