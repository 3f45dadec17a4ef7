#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <refrace/detail/events.hpp>
#include <set>

#include "recorder.hpp"
#include "trials.hpp"

namespace refrace::pass::test {
namespace {

std::vector<const Case*> variants_of(const std::string& name) {
  std::vector<const Case*> cases = instrumented_cases();
  std::erase_if(cases, [&](const Case* one) { return one->name != name; });
  EXPECT_FALSE(cases.empty());
  return cases;
}

bool is_seen(const void* function) {
  std::uint64_t mark = 0;
  std::memcpy(&mark, static_cast<const char*>(function) - sizeof mark, sizeof mark);
  return mark == detail::kSeenFunction;
}

TEST(Pass, EachCaseComputesAsItDoesNativelyAndMakesItsEvents) {
  std::set<std::string> variants;
  for (const Case* one : instrumented_cases()) {
    SCOPED_TRACE(std::string(one->name) + ", " + one->variant);
    variants.insert(one->variant);
    std::set<std::string> recordings;
    const Case& native = native_twin(*one);
    int differences = 0;
    for (const State& start : starting_states()) {
      State state = start;
      recordings.insert(record(*one, state));
      differences += state == result_of(native, start) ? 0 : 1;
    }
    EXPECT_EQ(differences, 0);
    EXPECT_THAT(recordings, testing::Each(testing::MatchesRegex(one->events)));
  }
  EXPECT_THAT(variants, testing::ElementsAre("checked", "shared", "unoptimised"));
}

TEST(Pass, ASpuriousFailureIsALoadOfTheFailureOrder) {
  for (const Case* one : variants_of("weak_exchange")) {
    State state{.b = 7};
    EXPECT_EQ(record(*one, state, {.spurious_failures = true}), "weak load8:acquire");
    EXPECT_EQ(state, State{.b = 7});
  }
}

TEST(Pass, AnUpdateThatIsOvertakenBeginsAgain) {
  for (const Case* one : variants_of("locked_negation")) {
    State state{};
    EXPECT_EQ(record(*one, state, {.overtakings = 1}), "x86_begin4 x86_end4 x86_begin4 x86_end4");
    EXPECT_EQ(state.word<std::int32_t>(), -1);
  }
}

TEST(Pass, OnlyItsOwnFunctionsAreMarked) {
  for (const Case* one : variants_of("call_of_another_file")) {
    State state{};
    record(*one, state);
    EXPECT_TRUE(is_seen(reinterpret_cast<const void*>(one->run)));
    EXPECT_EQ(last_callee(), reinterpret_cast<const void*>(&getpid));
    EXPECT_FALSE(is_seen(last_callee()));
  }
}

}  // namespace
}  // namespace refrace::pass::test
