// What users stored with a release opens, whole, in every later one. See released/README.md.
#include "program/ops_file.hpp"
#include "tests/known_bugs.hpp"
#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Released : public CampaignTest {
 protected:
  static fs::path stored(const std::string& name) { return source("tests/released/1/" + name); }

  void copy_campaign() const {
    fs::copy(stored("campaign"), folder / "c", fs::copy_options::recursive);
  }
};

TEST_F(Released, ReproducersGiveTheirFindings) {
  int read = 0;
  for (const auto& entry : fs::recursive_directory_iterator(stored("reproducers"))) {
    if (!entry.is_regular_file()) continue;
    const std::string text = read_file(entry);
    const OpsFile file = parse_ops(text);
    EXPECT_EQ(print_ops(file), text) << entry;
    ++read;
    if (file.target.starts_with("std-") && !kLibstdcxxHasKnownBugs) continue;
    EXPECT_TRUE(finds(refrace({"replay", entry.path()}, {{"MODE", "faulty"}}), file.finding))
        << entry;
  }
  EXPECT_EQ(read, 41);
}

TEST_F(Released, AScheduleThatNoLongerFitsIsOnlyAGuide) {
  const std::string file = write("old.ops", R"(refrace 1
profile memory
finding use-after-free
setup:
  a = make
  b = clone a
thread 1:
  drop a
thread 2:
  drop b
schedule:
  at thread 1 op 1 step 900 run thread 2
)");
  const Words replay = {"replay", file, "--target", source("tests/adapters/counted.cpp")};
  const Finished faulty = refrace(replay, {{"MODE", "second-look"}});
  EXPECT_TRUE(finds(faulty, "use-after-free"));
  EXPECT_THAT(faulty.out, HasSubstr("this file is of format 1"));
  const Finished mended = refrace(replay);
  EXPECT_TRUE(exits(mended, 0));
  EXPECT_THAT(mended.out, HasSubstr("or in a search"));
}

TEST_F(Released, ACampaignIsReportedAsItWas) {
  copy_campaign();
  EXPECT_TRUE(exits(refrace({"report", "c", "--out", "r"}), 1));
  Json then = summary("c");
  Json now = summary("r");
  for (Json* each : {&then, &now}) {
    for (Json& finding : each->at("findings")) {
      // These name the folder.
      finding.erase("reproducer");
      finding.erase("replay");
    }
  }
  for (const char* key : {"nights", "findings", "problems", "targets", "benchmarks"}) {
    EXPECT_EQ(now.at(key), then.at(key)) << key;
  }
  EXPECT_EQ(files("r/corpus"), files("c/corpus"));
}

TEST_F(Released, ACampaignGoesOn) {
  copy_campaign();
  plant({{"faulty", "overlap load-leaks"}, {"mended", "fifth-store"}});
  const Finished run = gated_night("c");
  EXPECT_TRUE(exits(run, 1));
  EXPECT_THAT(run.out, HasSubstr("night 3"));
  EXPECT_THAT(standings("c"), UnorderedElementsAre("faulty crash known", "faulty leak known",
                                                   "mended crash returned"));
  EXPECT_EQ(summary("c").at("problems"), Json::array());
  EXPECT_THAT(run.out, testing::Not(HasSubstr("new baseline")));
  EXPECT_THAT(files("c/set-aside"), testing::IsEmpty());
}

TEST_F(Released, ABaselineStillCatchesASlowdown) {
  // The other operations run instructions of libc's, which differ from system to system.
  Words against = {
      "bench",     source("bench/tests/slowed.cpp"), "--rounds", "0", "--only", "clone_drop",
      "--against", stored("baseline.json")};
  EXPECT_TRUE(exits(refrace(against), 0));
  against.insert(against.end(), {"--", "-DADD_ATOMIC"});
  const Finished slower = refrace(against);
  EXPECT_TRUE(exits(slower, 1));
  EXPECT_THAT(slower.out, testing::ContainsRegex("clone_drop +atomics +2 -> 3"));
}

}  // namespace
}  // namespace refrace::test
