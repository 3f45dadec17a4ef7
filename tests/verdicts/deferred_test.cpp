// The leaks of a library that frees late, and has no way to flush.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Deferred : public CommandTest {
 protected:
  static std::string adapter() { return source("tests/verdicts/reclaimer.cpp"); }

  void expect_leak(const char* mode, int executions, const std::string& cause) const {
    SCOPED_TRACE(mode);
    const Finished run = check(adapter(), executions, {}, {{"MODE", mode}});
    ASSERT_TRUE(finds(run, "leak"));
    EXPECT_THAT(run.out, HasSubstr(cause));
    EXPECT_THAT(run.out, testing::Not(HasSubstr("Unconfirmed")));
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(run)}, {{"MODE", mode}}), "leak"));
    EXPECT_TRUE(exits(refrace({"replay", reproducer_of(run)}), 0));
  }
};

TEST_F(Deferred, AnObjectThatIsNeverFreedIsALeak) {
  for (const char* mode : {"skips-one", "forgets-at-exit", "loses-in-a-race"}) {
    expect_leak(mode, 10'000, "was never destroyed");
  }
}

TEST_F(Deferred, SoIsABlockThatOutlivesItsObject) {
  expect_leak("leaks-blocks", 10'000, "heap blocks");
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
                                    {{"MODE", "at-shutdown"}}}) {
    const Finished run = check(adapter(), 500, {}, design);
    EXPECT_TRUE(exits(run, 0)) << testing::PrintToString(design);
    EXPECT_THAT(run.out, testing::Not(HasSubstr("leaks are not checked")));
  }
}

}  // namespace
}  // namespace refrace::test
