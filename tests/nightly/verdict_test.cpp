// A campaign passes only on what it has checked.
#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class NightlyVerdict : public CampaignTest {
 protected:
  Finished short_night(const std::string& dir, Words more = {}) const {
    more.insert(more.end(), {"--profile", "memory"});
    return night(dir, 1, more);
  }

  void copy(const std::string& from, const std::string& to) const {
    fs::copy(folder / from, folder / to, fs::copy_options::recursive);
  }
};

TEST_F(NightlyVerdict, APassSettlesOnlyTheFailuresInItsOwnHistory) {
  plant({{"a", "load-aborts"}});
  ASSERT_TRUE(exits(short_night("mended"), 1));
  copy("mended", "ancestor");
  copy("mended", "fork");
  ASSERT_TRUE(exits(short_night("fork"), 1));
  ASSERT_TRUE(exits(short_night("stranger"), 1));
  plant({{"a", ""}});
  for (int nights = 0; nights < 2; ++nights) ASSERT_TRUE(exits(short_night("mended"), 0));

  EXPECT_TRUE(exits(refrace({"report", "ancestor", "mended", "--out", "both"}), 0));
  for (const std::string other : {"fork", "stranger"}) {
    SCOPED_TRACE(other);
    std::vector<Files> merges;
    for (const Words& order : {Words{"mended", other}, Words{other, "mended"}}) {
      fs::remove_all(folder / "both");
      refrace({"report", order[0], "--out", "both"});
      EXPECT_TRUE(exits(refrace({"report", order[1], "--out", "both"}), 1));
      merges.push_back(files("both/findings"));
    }
    EXPECT_EQ(merges[0], merges[1]);
  }
  EXPECT_TRUE(exits(short_night("both"), 0));
  EXPECT_TRUE(exits(refrace({"report", "stranger", "--out", "both"}), 0));
}

TEST_F(NightlyVerdict, AMergeKeepsAFindingWhoseRecordItCannotRead) {
  plant({{"a", "load-aborts"}});
  ASSERT_TRUE(exits(short_night("c"), 1));
  const Words saved = names(files("c/findings/a"));
  const std::string record = "c/findings/a/" + saved.at(0);
  std::string newer = read(record);
  newer.replace(newer.find("\"version\":2"), 11, "\"version\":3");
  for (const std::string& text : {std::string("damaged"), newer}) {
    write(record, text);
    fs::remove_all(folder / "far");
    EXPECT_TRUE(exits(refrace({"report", "c", "--out", "far/away"}), 3));
    EXPECT_TRUE(exits(refrace({"report", "far/away", "--out", "far/away"}), 3));
  }
  EXPECT_TRUE(finds(refrace({"replay", "far/away/findings/a/" + saved.at(1)}), "crash"));
  // The search cannot meet it, so it comes from the reproducer.
  EXPECT_TRUE(exits(short_night("far/away", {"--without", "load"}), 1));

  fs::remove(folder / "c/findings/a" / saved.at(1));
  EXPECT_TRUE(exits(refrace({"report", "c", "--out", "c"}), 3));
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("its finding may still fail"));
}

TEST_F(NightlyVerdict, NoNightPassesWhileAKnownFindingCannotBeRead) {
  plant({{"a", "load-aborts"}});
  ASSERT_TRUE(exits(short_night("c"), 1));
  const Files whole = files("c/findings/a");
  const Words blind = {"--without", "load"};
  for (const auto& [name, text] : whole) write("c/findings/a/" + name, "");
  for (int nights = 0; nights < 2; ++nights) EXPECT_TRUE(exits(short_night("c", blind), 3));
  EXPECT_EQ(summary("c").at("passed"), false);
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("cannot be read, and its finding may still fail"));
  // A merge hands it on.
  EXPECT_TRUE(exits(refrace({"report", "c", "--out", "merged"}), 3));
  EXPECT_TRUE(exits(short_night("merged", blind), 3));

  EXPECT_TRUE(exits(short_night("c"), 1));
  EXPECT_EQ(summary("c").at("problems"), Json::array());
  fs::remove_all(folder / "merged/findings/a");
  EXPECT_TRUE(exits(short_night("merged", blind), 0));
}

TEST_F(NightlyVerdict, ANightThatIsRefusedLeavesAFailedReport) {
  plant({{"a", ""}});
  const std::map<std::string, Words> mistakes = {{"gone.cpp", {"gone.cpp"}},
                                                 {"gone.txt", {"--accept", "gone.txt"}},
                                                 {"gone.ops", {"--corpus", "gone.ops"}}};
  for (const auto& [cause, words] : mistakes) {
    ASSERT_TRUE(exits(short_night("c"), 0));
    EXPECT_TRUE(refuses(short_night("c", words), cause));
    EXPECT_THAT(read("c/summary.md"), StartsWith("## refrace failed"));
    EXPECT_THAT(read("c/junit.xml"), HasSubstr(cause));
    EXPECT_TRUE(exits(refrace({"report", "c", "--out", "c"}), 3));
  }
}

TEST_F(NightlyVerdict, TheFindingsOfATargetThatIsLeftOutStand) {
  plant({{"a", "load-aborts"}, {"b", ""}});
  ASSERT_TRUE(exits(short_night("c"), 1));
  const Finished run = short_night("c", {"b"});
  EXPECT_TRUE(exits(run, 1));
  EXPECT_THAT(run.out, HasSubstr("a was not run"));
  EXPECT_THAT(standings("c"), ElementsAre("a crash known"));
  write("known", "refrace-accept 1\ncrash * -- not ours\n");
  EXPECT_TRUE(exits(short_night("c", {"b", "--accept", "known"}), 0));
  fs::remove_all(folder / "c/findings/a");
  EXPECT_TRUE(exits(short_night("c", {"b"}), 0));
}

TEST_F(NightlyVerdict, AdaptersOfOneNameAreToldApartByTheirFiles) {
  const std::string good = adapter_text();
  std::string bad = good;
  const std::string condition = "with(\"load-aborts\")";
  write("bad.cpp", bad.replace(bad.find(condition), condition.size(), "true"));
  write("good.cpp", good);
  short_night("c", {"bad.cpp", "good.cpp", "./bad.cpp"});
  EXPECT_THAT(standings("c"), ElementsAre("switchable (bad.cpp) crash new"));
  short_night("c", {"./good.cpp", "./bad.cpp"});
  EXPECT_THAT(standings("c"), ElementsAre("switchable (bad.cpp) crash known"));

  short_night("d", {"bad.cpp"});
  short_night("d", {"good.cpp"});
  EXPECT_THAT(standings("d"), ElementsAre("switchable crash known"));
  fs::rename(folder / "bad.cpp", folder / "moved.cpp");
  short_night("d", {"good.cpp", "moved.cpp"});
  EXPECT_THAT(standings("d"), ElementsAre("switchable crash known"));
}

TEST_F(NightlyVerdict, EveryShardGatesEveryOperationAndNoneReplacesALostBaseline) {
  const auto gate = [&](Words more, const Words& flags) {
    more.insert(more.end(), {source("tests/adapters/costly.cpp"), "--profile", "memory", "--"});
    more.insert(more.end(), flags.begin(), flags.end());
    return gated_night("c", more);
  };
  ASSERT_TRUE(exits(gate({}, {"-DNO_COUNT"}), 0));
  ASSERT_TRUE(exits(gate({}, {}), 0));
  const Finished slower = gate({"--shard", "2/2"}, {"-DSLOW_COUNT"});
  EXPECT_TRUE(exits(slower, 1));
  EXPECT_THAT(slower.out, HasSubstr("use_count: atomics went from 1 to 2 (+100.0%)"));

  write("c/baselines/costly.json", "damaged");
  for (int nights = 0; nights < 2; ++nights) EXPECT_TRUE(exits(gate({}, {"-DSLOW_COUNT"}), 3));
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("its baseline is lost or damaged"));
  EXPECT_TRUE(exits(gate({"--new-baseline"}, {"-DSLOW_COUNT"}), 0));
}

}  // namespace
}  // namespace refrace::test
