// What the command makes of early timeouts, leaps of the clock and spurious wake-ups.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Impatient : public CommandTest {
 protected:
  Finished run(const char* mode, Words more = {}, int executions = 3000) const {
    more.insert(more.end(), {"--without", "clone_many"});
    return check(adapter, executions, more, {{"MODE", mode}});
  }

  const std::string adapter = source("tests/adapters/impatient.cpp");
};

TEST_F(Impatient, AShortTimeoutMayFireAndTheReportSaysWhere) {
  const Finished found = run("asserts-10ms");
  ASSERT_TRUE(finds(found, "crash"));
  EXPECT_THAT(unwrapped(found), ContainsRegex("needs an early timeout in thread .'s `[^`]+`, at "));
  EXPECT_TRUE(
      finds(refrace({"replay", reproducer_of(found)}, {{"MODE", "asserts-10ms"}}), "crash"));
  const Finished without = run("asserts-10ms", {"--no-early-timeouts"});
  EXPECT_TRUE(exits(without, 0));
  EXPECT_THAT(unwrapped(without), HasSubstr("no early timeouts"));
}

TEST_F(Impatient, AGenerousTimeoutExcusesAnAssertionButNoRace) {
  const Finished excused = run("asserts-5s");
  EXPECT_TRUE(exits(excused, 0));
  EXPECT_THAT(unwrapped(excused), HasSubstr("failed an assertion after a timeout"));
  EXPECT_TRUE(finds_one_of(run("goes-on-after-5s"), {"data-race", "use-after-free", "leak"}));
}

TEST_F(Impatient, ATimeoutStaysGenerousWhenItsWaitIsResumed) {
  EXPECT_TRUE(exits(run("sleeps-inside-1s", {}, 10'000), 0));
}

TEST_F(Impatient, WorkTakesNoTime) {
  const Finished timed = run("times-its-work", {"--no-early-timeouts"}, 50);
  EXPECT_TRUE(exits(timed, 0));
  EXPECT_THAT(unwrapped(timed), testing::Not(HasSubstr("failed an assertion")));
}

TEST_F(Impatient, AFindingThatNeedsItsTimeOfDayReplays) {
  const Finished found = run("goes-by-the-day", {"--no-early-timeouts"});
  ASSERT_TRUE(finds(found, "crash"));
  EXPECT_THAT(read(reproducer_of(found)), HasSubstr("\nminute "));
  EXPECT_TRUE(
      finds(refrace({"replay", reproducer_of(found)}, {{"MODE", "goes-by-the-day"}}), "crash"));
}

TEST_F(Impatient, ExploreGoesOnPastAnExcusedAssertion) {
  const std::string program = write(
      "a.ops", "refrace 2\nsetup:\na = make\nb = clone a\nthread 1:\ndrop a\nthread 2:\ndrop b\n");
  const Finished explored =
      refrace({"explore", program, "--target", adapter}, {{"MODE", "asserts-5s"}});
  EXPECT_TRUE(exits(explored, 0));
  EXPECT_THAT(unwrapped(explored), HasSubstr("the search is complete"));
  EXPECT_THAT(unwrapped(explored), HasSubstr("failed an assertion after a timeout"));
}

TEST_F(Impatient, ALeapReachesAPathThatIsTakenEveryFewSeconds) {
  const Finished found = run("locks-again-after-3s");
  EXPECT_TRUE(finds(found, "deadlock"));
  EXPECT_THAT(unwrapped(found), HasSubstr("needs a leap of the clock"));
}

TEST_F(Impatient, PollingTheClockIsNoLivelock) {
  EXPECT_TRUE(exits(run("polls-for-a-minute", {}, 100), 0));
}

TEST_F(Impatient, AWaitMayEndSpuriously) {
  const Finished found = run("trusts-a-wake-up");
  EXPECT_TRUE(finds(found, "crash"));
  EXPECT_THAT(unwrapped(found),
              ContainsRegex("needs a spurious wake-up in thread .'s `[^`]+`, at impatient.cpp:"));
  EXPECT_TRUE(exits(run("trusts-a-wake-up", {"--no-spurious-wakeups"}), 0));
}

}  // namespace
}  // namespace refrace::test
