#include <gtest/gtest.h>

#include "report/finding.hpp"
#include "report/older_signatures.hpp"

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

std::string signature_without_a_stack(FindingKind kind, const char* cause) {
  return signature({.kind = kind, .cause = cause});
}

TEST(Signature, WithoutAStackItIsPlainEnglishAndTheSameForEveryProgram) {
  for (const char* cause : {"`use_count a` gave 3 at rest", "`use_count b` gave 12 at rest"}) {
    EXPECT_EQ(signature_without_a_stack(FindingKind::WrongResult, cause),
              "wrong-result an operation gave a number at rest");
  }
  EXPECT_EQ(signature_without_a_stack(FindingKind::Leak, "obj2 was never destroyed"),
            "leak an object was never destroyed");
}

TEST(Signature, OlderWordsStillMeanIt) {
  const std::string now = signature_without_a_stack(
      FindingKind::WrongResult, "`b = load slot` gave obj1, which no order explains");
  for (const char* written : {"wrong-result CALL gave objN, which no order explains",
                              "wrong-result CALL gave obj*", "wrong-result *an object, *"}) {
    EXPECT_TRUE(signature_means(written, now)) << written;
  }
  EXPECT_FALSE(signature_means("wrong-result CALL gave empty, which no order explains", now));
  EXPECT_TRUE(signature_means("wrong-result CA* stored an object that is dying",
                              "wrong-result an operation stored an object that is dying"));
  for (const char* written :
       {"wrong-result CALL gave , so", "wrong-result CALL gave nothing, so"}) {
    EXPECT_TRUE(signature_means(written, "wrong-result an operation gave nothing, so")) << written;
  }
  EXPECT_TRUE(signature_means("leak an object was lost", "leak objN was lost"));
  EXPECT_EQ(in_present_words("crash CALL.cpp:3"), "crash CALL.cpp:3");
}

TEST(Signature, ACrashMayMeanUndefinedBehaviourButNotTheReverse) {
  EXPECT_TRUE(signature_means("crash a.cpp:3", "undefined-behaviour a.cpp:3"));
  EXPECT_FALSE(signature_means("crash a.cpp:4", "undefined-behaviour a.cpp:3"));
  EXPECT_FALSE(signature_means("undefined-behaviour a.cpp:3", "crash a.cpp:3"));
  EXPECT_TRUE(kind_means("crash", FindingKind::UndefinedBehaviour));
  EXPECT_FALSE(kind_means("crash", FindingKind::Leak));
}

}  // namespace
}  // namespace refrace::test
