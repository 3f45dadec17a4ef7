// When a finding or a regression came, and with which commit.
#include "cli/base/git.hpp"
#include "cli/campaign/regressions.hpp"
#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class History : public CampaignTest {
 protected:
  std::string commit() const {
    run_git(folder, {"init", "--quiet"});
    run_git(folder, {"add", "--all"});
    run_git(folder, {"-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c",
                     "commit.gpgsign=false", "commit", "--allow-empty", "--message=change"});
    return run_git(folder, {"rev-parse", "HEAD"}).out.substr(0, 40);
  }

  // Its adapter lies outside refrace's own repository.
  void plant_here(const std::string& bugs) const {
    write("t.cpp", adapter_text());
    const Json target = {{"adapter", "t.cpp"}, {"environment", {{"MODE", bugs}}}};
    write("refrace.json", Json{{"version", 1}, {"targets", {{"a", target}}}}.dump());
  }

  Finished short_night(Words more = {}) const {
    more.insert(more.end(), {"--profile", "full"});
    return night("c", 1, more);
  }

  Json first(const char* list) const { return summary("c").at(list).at(0); }
};

TEST_F(History, AFindingHasItsLastGoodAndFirstBadCommit) {
  plant_here("");
  const std::string good = commit();
  ASSERT_TRUE(exits(short_night({"--label", "v1 <beta>"}), 0));
  EXPECT_EQ(summary("c").at("commit"), good);
  EXPECT_EQ(summary("c").at("label"), "v1 <beta>");

  plant_here("load-aborts");
  const std::string bad = commit();
  // This night misses the bug, and that does not make its commit a good one.
  ASSERT_TRUE(exits(short_night({"--without", "load"}), 0));
  // The campaign is in the repository, and is no change to the project.
  EXPECT_EQ(summary("c").at("modified"), false);
  const Finished found = short_night();
  ASSERT_TRUE(exits(found, 1));
  EXPECT_THAT(found.out, HasSubstr("git log " + good.substr(0, 7)));
  commit();
  ASSERT_TRUE(exits(short_night(), 1));
  EXPECT_EQ(first("findings").at("last_good").at("commit"), good);
  EXPECT_EQ(first("findings").at("last_good").at("label"), "v1 <beta>");
  EXPECT_EQ(first("findings").at("first_bad").at("commit"), bad);

  plant_here("");
  const Finished mended = short_night();
  EXPECT_THAT(mended.out, HasSubstr("1 finding fixed"));
  EXPECT_EQ(first("findings").at("fixed").at("modified"), true);
  const std::string still_good = commit();
  EXPECT_THAT(short_night().out, testing::Not(HasSubstr("1 finding fixed")));
  plant_here("load-aborts");
  const std::string bad_again = commit();
  ASSERT_TRUE(exits(short_night(), 1));
  EXPECT_EQ(first("findings").at("status"), "returned");
  EXPECT_EQ(first("findings").at("last_good").at("commit"), still_good);
  EXPECT_EQ(first("findings").at("first_bad").at("commit"), bad_again);

  // From the project, and from anywhere else.
  fs::create_directories(folder / "far/away");
  fs::rename(folder / "c", folder / "far/away/c");
  const std::string reproducer =
      "far/away/" + summary("far/away/c").at("findings").at(0).at("reproducer").get<std::string>();
  EXPECT_TRUE(finds(refrace({"replay", reproducer}), "crash"));
  const Launch from_afar{.arguments = {command_path(), "replay", folder / reproducer},
                         .directory = "/"};
  EXPECT_TRUE(finds(run_process(from_afar), "crash"));
  for (const char* file : {"refrace.json", "t.cpp", "intrusive.hpp"}) {
    fs::rename(folder / file, folder / "far" / file);
  }
  EXPECT_TRUE(finds(run_process(from_afar), "crash"));
}

TEST_F(History, TheGateKeepsAGainUnlessABugBroughtIt) {
  const auto gate = [&](const std::string& mode) {
    plant({{"a", mode}});
    return gated_night("c", {"--profile", "full"});
  };
  ASSERT_TRUE(exits(gate("more-steps"), 0));
  const Finished faster = gate("");
  EXPECT_TRUE(exits(faster, 0));
  EXPECT_THAT(faster.out, HasSubstr("gain       a: benchmark store: atomics went from"));
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("name=\"benchmarks\""));
  EXPECT_TRUE(exits(gate("more-steps"), 1));
  EXPECT_EQ(summary("c").at("regressions").size(), 1U);
  EXPECT_EQ(first("regressions").at("measure"), "atomics");
  EXPECT_GT(first("regressions").at("changes").size(), 1U);
  EXPECT_EQ(first("regressions").at("last_good").at("night"), 2);

  plant({{"a", "more-steps"}});
  EXPECT_THAT(short_night().out, HasSubstr("its gate failed on night 3"));
  ASSERT_TRUE(exits(gated_night("c", {"--profile", "full", "--new-baseline"}), 0));
  EXPECT_THAT(summary("c").at("fixed_regressions"), IsEmpty());

  const Finished too_fast = gate("count-leaks");
  EXPECT_TRUE(exits(too_fast, 1));
  EXPECT_THAT(unwrapped(too_fast), HasSubstr("That came with a finding"));
  EXPECT_TRUE(exits(gate("more-steps"), 0));
}

TEST_F(History, AnOldAcceptedFindingNeitherHoldsAGainBackNorExcusesTheGate) {
  write("known", "refrace-accept 1\ncrash * -- known\n");
  const auto gate = [&](const std::string& mode) {
    plant({{"a", "overlap " + mode}});
    Words words = night_words("c", 1500, {"--profile", "full", "--accept", "known"});
    std::erase(words, "--no-bench");
    return refrace(words);
  };
  ASSERT_TRUE(exits(gate("more-steps"), 0));
  ASSERT_THAT(standings("c"), ElementsAre("a crash new"));
  EXPECT_THAT(unwrapped(gate("count-leaks")), HasSubstr("That came with a finding"));
  EXPECT_THAT(gate("").out, HasSubstr("gain       a: benchmark store"));
  const Finished ungated = gate("bench-aborts");
  EXPECT_TRUE(exits(ungated, 3));
  EXPECT_THAT(unwrapped(ungated), HasSubstr("its benchmarks failed"));
}

// Each night has the atomics of two operations, and the baseline has 2 of each.
Words regressions_after(const std::vector<std::array<double, 2>>& nights) {
  std::vector<Run> runs;
  for (const auto& [clone, load] : nights) {
    Run run{.night = static_cast<Night>(runs.size() + 1)};
    std::vector<BenchChange> rises = {{"t", "clone", "atomics", 2, clone},
                                      {"t", "load", "atomics", 2, load}};
    std::erase_if(rises, [](const BenchChange& rise) { return rise.after <= rise.before; });
    run.targets = {
        {.name = "t",
         .gate = Gate::Compared,
         .regressions = track_regressions(last_gated(runs, "t", run.night), rises, run.mark())}};
    runs.push_back(run);
  }
  Words all;
  for (const TrackedRegression& regression : runs.back().targets[0].regressions) {
    all.push_back(std::string(name_of(regression.standing)) + " " + print_since(regression.spell) +
                  ": " + print_title(regression.changes));
  }
  return all;
}

TEST(Regressions, ThoseOfOneNightAreOne) {
  EXPECT_THAT(
      regressions_after({{2, 2}, {3, 4}, {3, 4}}),
      ElementsAre("known since night 2: load: atomics went from 2 to 4 (+100.0%), and 1 more"));
}

TEST(Regressions, ASecondDoesNotHideInTheFirst) {
  const std::string first = "known since night 1: clone: atomics went from 2 to 3 (+50.0%)";
  EXPECT_THAT(regressions_after({{3, 2}, {3, 3}}),
              ElementsAre(first, "new since night 2: load: atomics went from 2 to 3 (+50.0%)"));
  EXPECT_THAT(regressions_after({{3, 2}, {6, 2}}),
              ElementsAre(first, "new since night 2: clone: atomics went from 3 to 6 (+100.0%)"));
  EXPECT_THAT(regressions_after({{3, 2}, {6, 2}, {3, 2}}),
              ElementsAre(first, HasSubstr("fixed from night 2, fixed on night 3")));
}

TEST(Regressions, OneThatWasFixedReturns) {
  EXPECT_THAT(regressions_after({{3, 2}, {2, 2}, {2, 2}, {3, 2}}),
              ElementsAre(HasSubstr("returned since night 4")));
}

}  // namespace
}  // namespace refrace::test
