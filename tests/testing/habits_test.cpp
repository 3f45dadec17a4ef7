// `refrace test` on a program with a main() of its own: see habits.cpp.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Habits : public CommandTest {
 protected:
  Finished test(const std::string& mode, int executions, Words more = {},
                Environment environment = {}) const {
    more.insert(more.begin(), {"test", source("tests/testing/habits.cpp"), "--seed", "1", "--jobs",
                               "1", "--executions", std::to_string(executions)});
    environment["MODE"] = mode;
    return refrace(more, environment);
  }
};

TEST_F(Habits, CorrectOnesAreCleanInOneProcess) {
  for (const char* mode : {"fresh", "interfaces", "waits", "works-long", "detached",
                           "static-thread", "main-exits", "thread-exits", "pipe", "signal"}) {
    const Finished run = test(mode, 300);
    EXPECT_TRUE(exits(run, 0)) << mode;
    EXPECT_THAT(run.out, HasSubstr("300 (300 full)")) << mode;
    EXPECT_THAT(run.out, Not(HasSubstr("note"))) << mode;
  }
  for (const char* mode : {"works", "watchdog", "forks", "libraries"})
    EXPECT_TRUE(exits(test(mode, 20), 0)) << mode;
}

TEST_F(Habits, ObjectiveCGetsTheRuntime) {
  const auto with = [this](const std::string& atomicity) {
    return refrace({"test", source("examples/objc/property_test.m"), "--seed", "1", "--jobs", "1",
                    "--executions", "500", "--", "-fobjc-arc", "-DATOMICITY=" + atomicity});
  };
  const Finished racy = with("nonatomic");
  EXPECT_TRUE(exits(racy, 1));
  EXPECT_THAT(racy.out, testing::ContainsRegex("(data-race|use-after-free)"));
  EXPECT_THAT(racy.out, HasSubstr("property_test.m:"));
  const Finished right = with("atomic");
  EXPECT_TRUE(exits(right, 0));
  EXPECT_THAT(right.out, Not(HasSubstr("note")));
}

TEST_F(Habits, RealThreadsServeWhereThereAreNoFibers) {
  const Environment without = {{"REFRACE_NO_FIBERS", "1"}};
  for (const char* mode : {"fresh", "interfaces", "detached"}) {
    EXPECT_TRUE(exits(test(mode, 30, {}, without), 0)) << mode;
  }
  EXPECT_TRUE(finds(test("lock-order", 200, {}, without), "deadlock"));
}

TEST_F(Habits, WhatAnExecutionLeavesInTheProcessFailsNoOther) {
  for (const char* mode : {"leaves-a-descriptor", "leaves-a-setting"}) {
    EXPECT_TRUE(exits(test(mode, 30), 0)) << mode;
  }
}

TEST_F(Habits, LongAndWideOnesGetAVerdict) {
  for (const char* mode : {"million", "long-read", "128-threads", "many-in-turn"}) {
    EXPECT_TRUE(exits(test(mode, 3), 0)) << mode;
  }
  EXPECT_THAT(test("no-thread", 100).out, HasSubstr("no test started a thread"));
}

TEST_F(Habits, WhatCannotBeScheduledIsNamedAndIsNoFinding) {
  const Environment reasons = {{"stdio-pipe", "thread 1 blocks in `fgetc`, at habits.cpp:"},
                               {"file-lock", "thread 2 blocks in `flock`, at habits.cpp:"},
                               {"stranger", "thread 1 was in `accept`, at habits.cpp:"},
                               {"300-threads", "more than 254 threads"},
                               {"endless", "more than 10,000,000 steps"}};
  for (const auto& [mode, reason] : reasons) {
    const Finished run = test(mode, 10);
    EXPECT_TRUE(exits(run, 3)) << mode;
    EXPECT_THAT(run.err, HasSubstr(reason));
  }
}

TEST_F(Habits, EachKindOfBugIsFoundAndReplays) {
  const Environment kinds = {{"lock-order", "deadlock"},
                             {"lock-order-beside-a-ticker", "deadlock"},
                             {"store-buffering", "test-failed"},
                             {"short-wait", "test-failed"},
                             {"spins", "livelock"},
                             {"leaks", "leak"},
                             {"race", "data-race"},
                             {"timed-work", "test-failed"},
                             {"after-a-spin", "test-failed"}};
  for (const auto& [mode, kind] : kinds) {
    const Finished run = test(mode, 500);
    ASSERT_TRUE(finds(run, kind)) << mode;
    EXPECT_THAT(run.out + run.err, Not(HasSubstr("repeat"))) << mode;
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(run)}, {{"MODE", mode}}), kind)) << mode;
  }
}

TEST_F(Habits, AThreadIsNamedByItsParent) {
  const Finished run = test("grandchild", 500);
  ASSERT_TRUE(finds(run, "test-failed"));
  EXPECT_THAT(run.out, HasSubstr("it exits with status 4"));
  EXPECT_THAT(
      read(reproducer_of(run)),
      testing::ContainsRegex("schedule:\n  at thread [12]\\.[12] step 1 run thread [12][.12]*\n$"));
}

TEST_F(Habits, APlainFailureAndOneByChanceAreCalledThat) {
  const Finished always = test("always", 100);
  EXPECT_THAT(always.out, HasSubstr("the assertion `count == 1` fails"));
  EXPECT_THAT(always.out, HasSubstr("It fails on the plainest schedule"));
  const Finished by_chance = test("by-chance", 100);
  EXPECT_TRUE(exits(by_chance, 1));
  EXPECT_THAT(unwrapped(by_chance), HasSubstr("does not repeat under one schedule"));
}

TEST_F(Habits, WithoutTheRaceCheckOnlyAHarmfulRaceIsFound) {
  EXPECT_TRUE(exits(test("race", 300, {"--no-race-check"}), 0));
  EXPECT_TRUE(finds(test("harmful-race", 300, {"--no-race-check"}), "test-failed"));
}

TEST_F(Habits, SeveralFilesOfCReplayFromElsewhereAndUnderThreadSanitizer) {
  write("a b/main.c", R"(#include <threads.h>
int add(void*);
_Thread_local int fresh = 1;
int main(void) {
  thrd_t other;
  thrd_create(&other, add, 0);
  add(0);
  return thrd_join(other, 0) != thrd_success;
})");
  write("add.c", R"(#include <stdlib.h>
extern _Thread_local int fresh;
static _Atomic int guarded;
static int bare;
int add(void* unused) {
  if (fresh-- != 1) abort();
  return getenv("BUG") ? ++bare : ++guarded;
})");
  for (const char* profile : {"full", "race"}) {
    const Words words = {"test", "a b/main.c", "add.c", "--executions", "50", "--profile", profile};
    EXPECT_TRUE(exits(refrace(words), 0));
    const Finished found = refrace(words, {{"BUG", "1"}});
    ASSERT_TRUE(finds(found, "data-race"));
    EXPECT_TRUE(
        finds(refrace({"replay", folder / reproducer_of(found)}, {{"BUG", "1"}}), "data-race"));
    EXPECT_TRUE(refuses(refrace({"explore", reproducer_of(found)}), "a schedule of a test"));
  }
  EXPECT_TRUE(refuses(refrace({"test", "missing.c"}), "there is no test at missing.c"));
  EXPECT_TRUE(refuses(refrace({"test", write("none.c", "int x;")}), "no main()"));
}

}  // namespace
}  // namespace refrace::test
