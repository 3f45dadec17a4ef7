// The leaks of a library that frees late, and has no way to flush.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Deferred : public CommandTest {
 protected:
  static std::string adapter() { return source("tests/verdicts/reclaimer.cpp"); }

  void expect_leak(const char* mode, const std::string& words, Environment design = {}) const {
    SCOPED_TRACE(mode);
    const Environment mended = design;
    design["MODE"] = mode;
    const Finished run = check(adapter(), 100'000, {}, design);
    ASSERT_TRUE(finds(run, "leak"));
    EXPECT_THAT(run.out, testing::ContainsRegex(words));
    EXPECT_THAT(run.out, testing::Not(HasSubstr("Unconfirmed")));
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(run)}, design), "leak"));
    EXPECT_TRUE(exits(refrace({"replay", reproducer_of(run)}, mended), 0));
  }
};

TEST_F(Deferred, AnObjectThatIsNeverFreedIsALeak) {
  for (const char* mode : {"skips-one", "forgets-at-exit"}) {
    expect_leak(mode, "was never destroyed");
  }
  expect_leak("loses-in-a-race", "was never destroyed", {{"AT_SHUTDOWN", "1"}});
}

TEST_F(Deferred, SoIsABlockThatOutlivesItsObject) {
  // The block is that of release(), and none of an object that waits.
  expect_leak("leaks-blocks", "new_block\n[^\n]*release", {{"BATCH", "3000"}});
}

TEST_F(Deferred, StressFindsItToo) {
  EXPECT_TRUE(finds(
      refrace({"stress", adapter(), "--seed", "1", "--executions", "20000", "--profile", "memory"},
              {{"MODE", "forgets-at-exit"}}),
      "leak"));
}

TEST_F(Deferred, AnObjectThatOnlyWaitsIsNone) {
  for (const Environment& design : {Environment{{"BATCH", "64"}},
                                    {{"BATCH", "50000"}},
                                    {{"MODE", "per-thread"}, {"BATCH", "3000"}},
                                    {{"MODE", "at-exit"}},
                                    {{"MODE", "adopts-lists"}, {"BATCH", "20000"}},
                                    {{"AT_SHUTDOWN", "1"}}}) {
    const Finished run = check(adapter(), 500, {}, design);
    EXPECT_TRUE(exits(run, 0)) << testing::PrintToString(design);
    EXPECT_THAT(run.out, HasSubstr("`deferred`, so blocks"));
  }
}

}  // namespace
}  // namespace refrace::test
