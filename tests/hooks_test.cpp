// Unmodified code under the scheduler: every lock and atomic keeps its meaning.
#include <sstream>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

const Words kNoBulk = {"--without", "clone_many"};

class Locks : public CommandTest, public testing::WithParamInterface<const char*> {};

TEST_P(Locks, GuardAPlainCount) {
  EXPECT_TRUE(exits(
      check(source("tests/adapters/every_lock.cpp"), 3000, kNoBulk, {{"MODE", GetParam()}}), 0));
}

INSTANTIATE_TEST_SUITE_P(Each, Locks,
                         testing::Values("mutex", "try", "recursive", "timed", "rwlock", "spinlock",
                                         "semaphore", "condition", "c11", "futex", "atomic-wait",
                                         "pipe", "stream", "sleep", "busy", "owner"));

using Hooks = CommandTest;

TEST_F(Hooks, WithNoLockTheSameCountIsARace) {
  EXPECT_TRUE(finds(check(source("tests/adapters/every_lock.cpp"), 3000, kNoBulk), "data-race"));
}

TEST_F(Hooks, EveryAtomicWidthAndOperationGivesTheRightValue) {
  const std::string adapter = source("tests/adapters/every_atomic.cpp");
  EXPECT_TRUE(exits(check(adapter, 2000, kNoBulk), 0));
  EXPECT_TRUE(finds(check(adapter, 2000, kNoBulk, {{"MODE", "wrong"}}), "crash"));
}

TEST_F(Hooks, AnUnoptimisedTargetSharesNoCodeWithTheEngine) {
  EXPECT_TRUE(exits(check(source("tests/adapters/every_lock.cpp"), 2000,
                          {"--without", "clone_many", "--", "-O0"}, {{"MODE", "mutex"}}),
                    0));
  const fs::path engine = fs::path(command_path()).parent_path() / "../lib/refrace/engine.o";
  const Finished symbols = run_process({{"nm", "--defined-only", "--extern-only", engine}});
  EXPECT_THAT(symbols.out, testing::HasSubstr(" pthread_mutex_lock\n"));
  // The only names of C++ are those of hooks, for functions that no header defines.
  for (const char* part : {"refrace", "vector", "basic_string", "nwm"}) {
    EXPECT_THAT(symbols.out, testing::Not(testing::ContainsRegex(std::string(" _Z[^\n]*") + part)));
  }
}

// The engine's list of symbols is kept by hand, and a hook that it lacks is silently left out.
TEST_F(Hooks, EachFunctionThatAHookGoesOnToIsExported) {
  const fs::path engine = fs::path(command_path()).parent_path() / "../lib/refrace/engine.o";
  const std::string undefined = run_process({{"nm", "-u", "-j", engine}}).out;
  const std::string exported =
      run_process({{"nm", "-j", "--defined-only", "--extern-only", engine}}).out;
  constexpr std::string_view kPrefix = "__interceptor_";
  std::istringstream lines(undefined);
  int hooks = 0;
  for (std::string name; lines >> name;) {
    if (!name.starts_with(kPrefix)) continue;
    ++hooks;
    EXPECT_NE(("\n" + exported).find("\n" + name.substr(kPrefix.size()) + "\n"), std::string::npos)
        << name;
  }
  EXPECT_GT(hooks, 100);
}

TEST_F(Hooks, AGracePeriodByMeansOfSignalsNeedsThem) {
  const std::string adapter = source("tests/adapters/signal_rcu.cpp");
  EXPECT_TRUE(exits(check(adapter, 10'000, kNoBulk), 0));
  EXPECT_TRUE(finds_one_of(check(adapter, 100'000, kNoBulk, {{"MODE", "no-signals"}}),
                           {"use-after-free", "data-race"}));
}

TEST_F(Hooks, WithoutFibersItFallsBackToThreadsAndSaysSo) {
  const Finished run = check("std-shared-ptr", 300, {}, {{"REFRACE_NO_FIBERS", "1"}});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, testing::HasSubstr("fibers are not available"));
}

class LibraryCalls : public CommandTest, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    if (GetParam() == std::string("libc++") && !fs::exists("/usr/include/c++/v1")) GTEST_SKIP();
  }

  Finished run(const char* command, const char* mode, int executions, Words more = {}) const {
    more.insert(more.begin(), {command, source("tests/adapters/library_calls.cpp"), "--seed", "1",
                               "--jobs", "1", "--executions", std::to_string(executions)});
    more.insert(more.end(), kNoBulk.begin(), kNoBulk.end());
    more.insert(more.end(), {"--", std::string("-stdlib=") + GetParam()});
    return refrace(more, {{"MODE", mode}});
  }
};

TEST_P(LibraryCalls, ThatAreCorrectAreClean) {
  for (const char* mode :
       {"shared-objects", "file-errors", "wait-for", "once-throws", "atomic-wait"}) {
    EXPECT_TRUE(exits(run("check", mode, 1000), 0)) << mode;
  }
  EXPECT_TRUE(finds(run("check", "shared-objects-written", 1000), "data-race"));
  EXPECT_TRUE(finds(run("check", "no-notify", 20'000), "deadlock"));
}

TEST_P(LibraryCalls, ThatAreCorrectAreCleanToThreadSanitizerToo) {
  if (GetParam() != std::string("libstdc++")) GTEST_SKIP() << "it would take another build";
  for (const char* mode : {"shared-objects", "once-throws", "clocked-locks"}) {
    EXPECT_TRUE(exits(run("check", mode, 500, {"--profile", "race"}), 0)) << mode;
    EXPECT_TRUE(exits(run("stress", mode, 200, {"--profile", "race"}), 0)) << mode;
  }
}

TEST_P(LibraryCalls, ThatAreUndefinedAreFoundAtTheirLine) {
  const Finished unlocked = run("check", "not-held", 100);
  EXPECT_TRUE(finds(unlocked, "crash"));
  EXPECT_THAT(unlocked.out, testing::ContainsRegex("does not hold.*library_calls.cpp:"));
  EXPECT_THAT(run("check", "freed-locked", 100).out, testing::HasSubstr("while it is still held"));
}

TEST_P(LibraryCalls, ThatGiveRandomNumbersAndTheTimeRepeatInAReplay) {
  const Finished found = run("check", "chance", 2000);
  ASSERT_TRUE(finds(found, "crash"));
  for (int i = 0; i < 3; ++i) {
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(found)}, {{"MODE", "chance"}}), "crash"));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, LibraryCalls, testing::Values("libstdc++", "libc++"));

}  // namespace
}  // namespace refrace::test
