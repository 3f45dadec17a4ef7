// Bugs that no schedule alone brings out.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Elusive : public CommandTest {
 protected:
  Finished search(const std::string& adapter, int executions, const char* mode,
                  Words more = {}) const {
    more.insert(more.end(), {"--profile", "memory", "--", "-DADAPTER=" + adapter});
    return check(source("tests/adapters/elusive.cpp"), executions, more, {{"MODE", mode}});
  }
  std::string report_on(const std::string& adapter, const Words& kinds, Median median,
                        const Words& more = {}) const {
    EXPECT_TRUE(exits(search(adapter, median.for_twin(), "", more), 0));
    const Finished faulty = search(adapter, median.for_bug(), "faulty", more);
    EXPECT_TRUE(finds_one_of(faulty, kinds));
    EXPECT_THAT(faulty.out, testing::Not(HasSubstr("Unconfirmed")));
    return faulty.out;
  }
};

TEST_F(Elusive, AnAddressThatNamesAnotherObject) {
  EXPECT_THAT(report_on("SideTable", {"use-after-free", "leak"}, {1100}),
              HasSubstr("freed memory reused"));
}

TEST_F(Elusive, AReleaseThatWaitsForAFullBatch) {
  EXPECT_THAT(report_on("Batched", {"use-after-free"}, {20'500}), HasSubstr("store_many"));
}

TEST_F(Elusive, AUniqueThatRestsOnAStaleLoad) {
  EXPECT_THAT(report_on("TwoCounts", {"wrong-result"}, {1600}), HasSubstr("was true, though"));
}

TEST_F(Elusive, ARemovalFromACrowdedTable) {
  const Words one_key_at_a_time = {"--without", "set_associated_many,remove_associated_many"};
  EXPECT_THAT(report_on("Crowded", {"wrong-result"}, {2800}, one_key_at_a_time),
              HasSubstr("_associated"));
}

TEST_F(Elusive, HarmThatComesInALaterRunIsShrunkAndReplays) {
  const Median median{5100};
  EXPECT_TRUE(exits(search("Pooled", median.for_twin(), ""), 0));
  for (const char* seed : {"1", "2", "3", "4"}) {
    const Finished run = refrace({"check", source("tests/adapters/elusive.cpp"), "--seed", seed,
                                  "--jobs", "1", "--executions", std::to_string(median.for_bug()),
                                  "--profile", "memory", "--", "-DADAPTER=Pooled"},
                                 {{"MODE", "faulty"}});
    ASSERT_TRUE(finds(run, "use-after-free"));
    EXPECT_THAT(run.out, testing::Not(HasSubstr("not shrunk"))) << seed;
    EXPECT_TRUE(exits(refrace({"replay", reproducer_of(run)}, {{"MODE", "faulty"}}), 1)) << seed;
  }
}

TEST_F(Elusive, WhatNoFreshProcessRepeatsIsStillReported) {
  // Coverage favours programs of so many objects that a long replay would make 40,000 too.
  const Finished run = search("Aged", 40'000, "faulty", {"--no-coverage"});
  EXPECT_TRUE(finds(run, "crash"));
  EXPECT_THAT(run.out, HasSubstr("Unconfirmed"));
  EXPECT_THAT(run.out, testing::Not(HasSubstr("INFO: ")));
}

}  // namespace
}  // namespace refrace::test
