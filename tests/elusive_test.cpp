// Bugs that no schedule alone brings out.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Elusive : public CommandTest {
 protected:
  Finished search(const std::string& adapter, int executions, const char* mode) const {
    return check(source("tests/adapters/elusive.cpp"), executions,
                 {"--profile", "memory", "--", "-DADAPTER=" + adapter}, {{"MODE", mode}});
  }
  std::string report_on(const std::string& adapter) const {
    EXPECT_TRUE(exits(search(adapter, 10'000, ""), 0));
    const Finished faulty = search(adapter, 400'000, "faulty");
    EXPECT_TRUE(exits(faulty, 1));
    EXPECT_THAT(faulty.out, testing::Not(HasSubstr("Unconfirmed")));
    return faulty.out;
  }
};

TEST_F(Elusive, AnAddressThatNamesAnotherObject) {
  EXPECT_THAT(report_on("SideTable"), HasSubstr("freed memory reused"));
}

TEST_F(Elusive, AReleaseThatWaitsForAFullBatch) {
  EXPECT_THAT(report_on("Batched"), HasSubstr("store_many"));
}

TEST_F(Elusive, AUniqueThatRestsOnAStaleLoad) {
  EXPECT_THAT(report_on("TwoCounts"), HasSubstr("was true, though"));
}

TEST_F(Elusive, ARemovalFromACrowdedTable) {
  const Words one_key_at_a_time = {"--profile", "memory",
                                   "--without", "set_associated_many,remove_associated_many",
                                   "--",        "-DADAPTER=Crowded"};
  const auto adapter = source("tests/adapters/elusive.cpp");
  EXPECT_TRUE(exits(check(adapter, 10'000, one_key_at_a_time), 0));
  EXPECT_TRUE(exits(check(adapter, 100'000, one_key_at_a_time, {{"MODE", "faulty"}}), 1));
}

TEST_F(Elusive, HarmThatComesInALaterRunIsShrunkAndReplays) {
  EXPECT_TRUE(exits(search("Pooled", 10'000, ""), 0));
  for (const char* seed : {"1", "2", "3", "4"}) {
    const Finished run =
        refrace({"check", source("tests/adapters/elusive.cpp"), "--seed", seed, "--jobs", "1",
                 "--executions", "400000", "--profile", "memory", "--", "-DADAPTER=Pooled"},
                {{"MODE", "faulty"}});
    ASSERT_TRUE(exits(run, 1));
    EXPECT_THAT(run.out, testing::Not(HasSubstr("not shrunk"))) << seed;
    EXPECT_TRUE(exits(refrace({"replay", reproducer_of(run)}, {{"MODE", "faulty"}}), 1)) << seed;
  }
}

TEST_F(Elusive, WhatNoFreshProcessRepeatsIsStillReported) {
  const Finished run = search("Aged", 40'000, "faulty");
  EXPECT_TRUE(finds(run, "crash"));
  EXPECT_THAT(run.out, HasSubstr("Unconfirmed"));
  EXPECT_THAT(run.out, testing::Not(HasSubstr("INFO: ")));
}

}  // namespace
}  // namespace refrace::test
