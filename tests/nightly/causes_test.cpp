// Each bug is one finding, however many ways it shows, and is new when it comes.
#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Causes : public CampaignTest {
 protected:
  // "KIND STATUS" for each finding after a night with these bugs.
  Words after_night(const std::string& bugs, int executions) {
    plant({{"t", bugs}}, "tests/adapters/tangled.cpp");
    last = night("c", executions, {"--profile", "full"});
    Words all = standings("c");
    for (std::string& standing : all) standing.erase(0, 2);
    return all;
  }

  Finished last{};
};

TEST_F(Causes, ARaceDoesNotHideInAKnownUseAfterFree) {
  EXPECT_THAT(after_night("upgrade-loads-then-adds", 2000), ElementsAre("use-after-free new"));
  EXPECT_THAT(after_night("upgrade-loads-then-adds weak-release-only", 300),
              ElementsAre("data-race new", "use-after-free known"));
  EXPECT_THAT(last.out, HasSubstr("1 new finding, 1 known finding"));
  for (const char* page : {"c/junit.xml", "c/summary.md", "c/index.html"}) {
    EXPECT_THAT(read(page), HasSubstr("data-race")) << page;
  }
  // The race ends nearly every schedule of the other's program.
  EXPECT_THAT(after_night("weak-release-only", 1),
              ElementsAre("data-race known", "use-after-free fixed"));
  EXPECT_THAT(after_night("upgrade-loads-then-adds", 1),
              ElementsAre("use-after-free returned", "data-race fixed"));
}

TEST_F(Causes, ASecondMissingOrderIsNew) {
  EXPECT_THAT(after_night("strong-release-only", 100), ElementsAre("data-race new"));
  EXPECT_THAT(after_night("strong-release-only weak-release-only", 2000),
              ElementsAre("data-race new", "data-race known"));
}

TEST_F(Causes, ASecondBugWithTheSameSignatureIsNew) {
  EXPECT_THAT(after_night("retain-after-unlock", 3000), ElementsAre("use-after-free new"));
  EXPECT_THAT(after_night("retain-after-unlock upgrade-loads-then-adds", 4000),
              ElementsAre("use-after-free new", "use-after-free known"));
}

TEST_F(Causes, AMistakeThatEveryOperationReachesIsOneFindingAndHidesNoOther) {
  EXPECT_THAT(after_night("retain-in-two-steps", 3000), ElementsAre(testing::EndsWith(" new")));
  EXPECT_THAT(after_night("retain-in-two-steps strong-release-only", 1000),
              ElementsAre("data-race new", testing::EndsWith(" known")));
}

TEST_F(Causes, OneMistakeThatShowsAsTwoKindsIsOneFinding) {
  const std::string adapter = source("targets/faults/adapters/drain_stops_early.cpp");
  EXPECT_TRUE(exits(night("c", 5000, {adapter, "--profile", "full", "--", "-DFAULT"}), 1));
  const Json findings = summary("c").at("findings");
  ASSERT_EQ(findings.size(), 1);
  EXPECT_THAT(findings[0].at("also_seen_as"), testing::Not(testing::IsEmpty()));
}

}  // namespace
}  // namespace refrace::test
