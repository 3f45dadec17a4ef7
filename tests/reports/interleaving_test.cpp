// What a report points at, and what it leaves out.
#include "tests/reports/blamed.hpp"

namespace refrace::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::IsEmpty;
using Pointing = BlamedTest;

TEST_F(Pointing, EachKindMarksItsFailingStepAtTheUsersLine) { expect_only_the_users_lines({}); }

TEST_F(Pointing, WrappersThatAreNotInlinedAreLookedThrough) {
  expect_only_the_users_lines({"--", "-O0"});
}

TEST_F(Pointing, StepsThatConcernNoOtherThreadAreLeftOut) {
  const Finished run = replay("late-retain", kLoadAgainstClear);
  ASSERT_TRUE(finds(run, "use-after-free"));
  EXPECT_THAT(lines_with(run, place("count loads")), IsEmpty());
  // The other thread's only access to this count is the one that fails.
  EXPECT_THAT(lines_with(run, "fetch_"), ElementsAre(testing::EndsWith(place("release"))));
}

TEST_F(Pointing, ABulkOperationIsOneLineWithoutItsThreadLocalSteps) {
  EXPECT_THAT(
      lines_with(replay("assert", "setup:\n a = make\n pile = clone_many a 400\n"), "fetch_"),
      ElementsAre(
          AllOf(testing::HasSubstr("1 -> 301 (300 times)"), testing::EndsWith(place("retain")))));
}

TEST_F(Pointing, ASpinIsOneLine) {
  EXPECT_THAT(lines_with(replay("livelock", kOneLoad), place("spin")),
              ElementsAre(testing::HasSubstr(" times)")));
}

TEST_F(Pointing, ALeakHasTheStackOfItsAllocation) {
  for (const auto& [mode, line] : {std::pair("leak-object", "make"), {"leak-block", "lose"}}) {
    EXPECT_THAT(replay(mode, "setup:\n a = make\n b = clone a\n").out,
                testing::HasSubstr("Where\n  allocated\n    " + place(line) + " "));
  }
}

TEST_F(Pointing, ALeakIsAcceptedInTheWordsOfTheFirstRelease) {
  write("known",
        "refrace-accept 1\nleak objN was never destroyed, though all its owners are gone -- old\n");
  write("a.ops", "refrace 2\nsetup:\n a = make\n b = clone a\n");
  const Finished run =
      check(adapter(), 20, {"--profile", "full", "--accept", "known", "--programs", "a.ops"},
            {{"MODE", "leak-object"}});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(unwrapped(run), testing::HasSubstr("leak an object was never destroyed"));
}

}  // namespace
}  // namespace refrace::test
