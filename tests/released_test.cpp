// What users stored with a release opens, whole, in every later one. See released/README.md.
#include "program/ops_file.hpp"
#include "report/older_signatures.hpp"
#include "tests/known_bugs.hpp"
#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Released : public CampaignTest {
 protected:
  static fs::path stored(const std::string& name) { return source("tests/released/1/" + name); }

  void copy_campaign(const std::string& name = "campaign") const {
    fs::copy(stored(name), folder / "c", fs::copy_options::recursive);
  }

  // Later releases may add fields.
  static void expect_all_of(const Json& then, const Json& now) {
    const Json later = now.flatten();
    const Json earlier = then.flatten();
    for (const auto& [path, value] : earlier.items()) {
      EXPECT_EQ(later.value(path, Json("missing")), value) << path;
    }
    EXPECT_EQ(now.size(), then.size());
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
    Words kinds = {file.finding};
    if (file.finding == "crash") kinds.emplace_back("undefined-behaviour");
    EXPECT_TRUE(finds_one_of(refrace({"replay", entry.path()}, {{"MODE", "faulty"}}), kinds))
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
      finding["signature"] = in_present_words(finding.at("signature").get<std::string>());
    }
  }
  for (const char* key : {"nights", "findings", "problems", "targets", "benchmarks"}) {
    SCOPED_TRACE(key);
    expect_all_of(then.at(key), now.at(key));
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

TEST_F(Released, AcceptedFindingsAndARegressionKeepTheirHistory) {
  copy_campaign("accepting-campaign");
  const Json then = summary("c").at("findings");
  const auto next_night = [&](const std::string& flaws) {
    plant({{"t", flaws}}, "tests/adapters/ageing.cpp");
    return gated_night("c", {"--accept", stored("accepted.txt")});
  };
  EXPECT_TRUE(exits(next_night("overflow miscount slower"), 1));
  EXPECT_THAT(standings("c"),
              UnorderedElementsAre("t undefined-behaviour known", "t wrong-result known"));
  const Json now = summary("c");
  for (const Json& before : then) {
    const auto after = std::ranges::find(now.at("findings"), before.at("id"),
                                         [](const Json& finding) { return finding.at("id"); });
    ASSERT_NE(after, now.at("findings").end());
    EXPECT_EQ(after->at("accepted"), "to be fixed later");
    EXPECT_EQ(after->at("first_seen"), before.at("first_seen"));
    EXPECT_EQ(after->at("last_good").at("night"), 1);
    EXPECT_EQ(after->at("first_bad").at("night"), 2);
  }
  // Those of tonight, if any, are in the instructions of libc's, which differ between systems.
  const Json& oldest = now.at("regressions").back();
  EXPECT_EQ(oldest.at("status"), "known");
  EXPECT_THAT(oldest.at("changes").dump(), HasSubstr("clone_drop"));
  EXPECT_EQ(oldest.at("first_bad").at("night"), 2);
  EXPECT_EQ(now.at("benchmarks").size(), 4);

  next_night("");
  EXPECT_THAT(standings("c"),
              UnorderedElementsAre("t undefined-behaviour fixed", "t wrong-result fixed"));
  EXPECT_EQ(summary("c").at("fixed_regressions").at(0).at("id"), oldest.at("id"));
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
