// Unmodified code under the scheduler: every lock and atomic keeps its meaning.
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
                                         "sleep", "busy", "owner"));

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
  EXPECT_THAT(symbols.out, testing::Not(testing::HasSubstr(" _Z")));
}

TEST_F(Hooks, WithoutFibersItFallsBackToThreadsAndSaysSo) {
  const Finished run = check("std-shared-ptr", 300, {}, {{"REFRACE_NO_FIBERS", "1"}});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, testing::HasSubstr("fibers are not available"));
}

}  // namespace
}  // namespace refrace::test
