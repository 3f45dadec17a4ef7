// A campaign over several nights and shards.
#include <fcntl.h>
#include <sys/file.h>

#include "cli/nightly/budget.hpp"
#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

using Nightly = CampaignTest;

TEST_F(Nightly, AFindingIsNewThenKnownThenFixedThenReturned) {
  const Words memory = {"--profile", "memory"};
  plant({{"a", "overlap"}});
  const Finished first = night("c", 3000, memory);
  ASSERT_TRUE(exits(first, 1));
  EXPECT_THAT(standings("c"), ElementsAre("a crash new"));
  EXPECT_TRUE(finds(refrace({"replay", reproducer_of(first)}), "crash"));

  // The stored schedule no longer fails, and the bug is still there.
  plant({{"a", "overlap more-steps"}});
  EXPECT_NE(refrace({"replay", reproducer_of(first)}).status, 1);
  EXPECT_TRUE(exits(night("c", 1, memory), 1));
  EXPECT_THAT(standings("c"), ElementsAre("a crash known"));

  plant({{"a", ""}});
  EXPECT_TRUE(exits(night("c", 1, memory), 0));
  EXPECT_THAT(standings("c"), ElementsAre("a crash fixed"));

  plant({{"a", "overlap"}});
  EXPECT_TRUE(exits(night("c", 1, memory), 1));
  EXPECT_THAT(standings("c"), ElementsAre("a crash returned"));
}

TEST_F(Nightly, PassesOnlyOnceEveryFindingIsAccepted) {
  plant({{"a", "load-aborts count-leaks"}});
  write("some", "refrace-accept 1\ncrash * -- not ours\ndeadlock * -- long gone\n");
  write("all", "refrace-accept 1\ncrash * -- not ours\nleak * -- harmless\n");
  const Finished run = night("c", 2000, {"--accept", "some"});
  EXPECT_TRUE(exits(run, 1));
  EXPECT_THAT(run.out, HasSubstr("because not ours"));
  EXPECT_THAT(run.out, HasSubstr("some:3: no such finding fails"));
  EXPECT_TRUE(exits(refrace({"report", "c", "--out", "r"}), 1));
  EXPECT_TRUE(exits(refrace({"report", "c", "--out", "r", "--accept", "all"}), 0));
  // The merged folder keeps that list, whichever copy of the night it meets later.
  EXPECT_TRUE(exits(refrace({"report", "r", "--out", "r"}), 0));
  EXPECT_TRUE(exits(refrace({"report", "c", "r", "--out", "again"}), 0));
  EXPECT_TRUE(exits(refrace({"report", "r", "--out", "r", "--accept", "some"}), 1));
  EXPECT_TRUE(exits(night("c", 1, {"--accept", "all"}), 0));
}

TEST_F(Nightly, ATargetThatDoesNotBuildOrStartFailsTheNightAndStopsNoOther) {
  plant({{"dead", "cannot-start"}, {"good", ""}});
  write("broken.cpp", "#error nothing here\n");
  const Finished run = night("c", 200, {"broken.cpp", "dead", "misspelt", "good"});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_THAT(run.out, HasSubstr("3 problems"));
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("nothing here"));
  EXPECT_THAT(files("c/corpus/good"), testing::Not(testing::IsEmpty()));
  EXPECT_TRUE(exits(night("c", 1, {"good", "--require", "weak"}), 3));
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("has no capability `weak`"));
}

TEST_F(Nightly, SetsDamagedFilesAsideAndLosesNothingElse) {
  plant({{"a", "load-leaks"}});
  ASSERT_TRUE(exits(night("c", 1000), 1));
  const Files corpus = files("c/corpus/a");
  const Words entries = names(corpus);
  ASSERT_GT(entries.size(), 4U);
  write("c/corpus/a/" + entries[0], std::string("\0\xff garbage", 10));
  // Still a program, but not the one that was saved.
  write("c/corpus/a/" + entries[1], corpus.at(entries[2]));
  std::string with_crlf;
  for (const char c : corpus.at(entries[3])) with_crlf += c == '\n' ? "\r\n" : std::string(1, c);
  write("c/corpus/a/" + entries[3], with_crlf);
  const std::string record = "c/findings/a/" + names(files("c/findings/a")).at(0);
  std::string changed = read(record);
  write(record, changed.replace(changed.find("\"first_night\":1"), 15, "\"first_night\":7"));

  const Finished merged = refrace({"report", "c", "--out", "r"});
  EXPECT_THAT(merged.err, HasSubstr("left out c/corpus/a/" + entries[0]));
  EXPECT_EQ(names(files("r/corpus/a")), Words(entries.begin() + 2, entries.end()));

  // With no `make`, the night can run no entry, and so has no reason to drop one.
  const Finished run = night("c", 1, {"--without", "make"});
  EXPECT_THAT(run.err, HasSubstr("set aside corpus/a/" + entries[0]));
  EXPECT_THAT(run.err, HasSubstr("its contents do not match its name"));
  EXPECT_THAT(read("c/index.html"), HasSubstr("does not match its checksum"));
  EXPECT_EQ(files("c/set-aside").size(), 3U);
  for (const std::string& entry : std::span(entries).subspan(2)) {
    if (corpus.at(entry).find("make") == std::string::npos) continue;
    EXPECT_TRUE(fs::exists(folder / "c/corpus/a" / entry)) << entry;
  }
  EXPECT_THAT(standings("c"), ElementsAre("a leak new"));
}

TEST_F(Nightly, MinimisingDropsWhatAddsNoCoverageAndKeepsWhatFails) {
  plant({{"a", "fifth-store"}});
  const std::string start = "refrace 1\nsetup:\n  a = make\n";
  std::string reads = start;
  std::string stores = start;
  for (int i = 0; i < 20; ++i) {
    write("c/seeds/" + std::to_string(i) + ".ops", reads += "  read a\n");
    stores += "  store slot a\n";
  }
  write("c/seeds/stores.ops", stores);
  EXPECT_TRUE(exits(night("c", 1, {"--corpus", "c/seeds"}), 1));
  int of_reads = 0;
  int of_stores = 0;
  for (const auto& [name, text] : files("c/corpus/a")) {
    of_reads += reads.starts_with(text) ? 1 : 0;
    of_stores += text == stores ? 1 : 0;
  }
  EXPECT_LE(of_reads, 2);
  EXPECT_EQ(of_stores, 1);
  EXPECT_THAT(standings("c"), ElementsAre("a crash new"));
}

TEST_F(Nightly, RefusesAFolderThatItMustNotTouch) {
  plant({{"a", ""}});
  write("busy/campaign.json", "{\"version\": 1}");
  const Descriptor lock(open((folder / "busy").c_str(), O_RDONLY | O_CLOEXEC), "open");
  ASSERT_EQ(flock(lock.number(), LOCK_EX), 0);
  EXPECT_TRUE(refuses(night("busy", 1), "busy is in use"));
  write("newer/campaign.json", "{\"version\": 3}");
  EXPECT_TRUE(refuses(night("newer", 1), "reads version 1 to 2, not `3`"));
  EXPECT_TRUE(refuses(refrace({"report", "newer"}), "reads version 1 to 2, not `3`"));
  write("mine/scratch/notes", "keep me");
  EXPECT_TRUE(refuses(night("mine", 1), "in the way"));
  EXPECT_EQ(read("mine/scratch/notes"), "keep me");
  EXPECT_TRUE(refuses(refrace({"report", "mine"}), "no campaign's folder"));
  EXPECT_TRUE(refuses(night("c", 1, {"--shard", "0/4"}), "from 1 to 4"));
  EXPECT_TRUE(refuses(night("c", 1, {"--shard", "2"}), "such as 1/4"));
  EXPECT_TRUE(refuses(night("c", 1, {"misspelt"}), "unknown target"));
  EXPECT_FALSE(fs::exists(folder / "c"));

  write("empty/campaign.json", "{\"version\": 1}");
  for (const std::string page : {"index.html", "junit.xml", "summary.json", "summary.md"}) {
    write("site/" + page, "keep me");
    EXPECT_TRUE(refuses(refrace({"report", "empty", "--out", "site"}), page + " is in the way"));
    EXPECT_TRUE(refuses(night("site", 1), page + " is in the way"));
    EXPECT_EQ(files("site"), (Files{{page, "keep me"}}));
    fs::remove_all(folder / "site");
  }
}

std::set<int> features_in(const Files& runs) {
  std::set<int> features;
  for (const auto& [name, text] : runs) {
    const Json full = Json::parse(text).at("record").at("targets").at(0).at("profiles").at(0);
    features.merge(full.at("features").get<std::set<int>>());
  }
  return features;
}

TEST_F(Nightly, FourShardsMergeInAnyOrderToTheirUnion) {
  // As if each shard chanced on other bugs.
  const Words bugs = {"load-aborts", "count-leaks", "count-leaks", ""};
  Files corpus;
  Files runs;
  for (int i = 1; i <= 4; ++i) {
    plant({{"a", bugs[i - 1]}});
    const std::string shard = std::to_string(i);
    night(shard, 800, {"--shard", shard + "/4"});
    corpus.merge(files(shard + "/corpus"));
    runs.merge(files(shard + "/runs"));
  }
  ASSERT_TRUE(exits(refrace({"report", "1", "2", "3", "4", "--out", "all"}), 1));
  EXPECT_THAT(standings("all"), UnorderedElementsAre("a crash new", "a leak new"));
  EXPECT_EQ(files("all/corpus"), corpus);
  EXPECT_GT(corpus.size(), files("4/corpus").size());
  const Json coverage = summary("all").at("targets").at(0).at("coverage");
  EXPECT_EQ(coverage.at("full").back().at("features"), features_in(runs).size());
  EXPECT_GT(features_in(runs).size(), features_in(files("4/runs")).size());

  const Files at_once = files("all");
  fs::remove_all(folder / "all");
  EXPECT_THAT(refrace({"report", "4", "2", "--out", "half"}).out, HasSubstr("lacks 1, 3"));
  refrace({"report", "3", "half", "1", "2", "--out", "all"});
  EXPECT_EQ(files("all"), at_once);

  // The next night starts from the merged folder, and what it drops stays dropped.
  fs::copy(folder / "all", folder / "next", fs::copy_options::recursive);
  plant({{"a", "count-leaks"}});
  night("next", 1, {"--shard", "1/4"});
  refrace({"report", "next", "--out", "all"});
  EXPECT_THAT(standings("all"), ElementsAre("a leak known", "a crash fixed"));
  EXPECT_EQ(files("all/corpus"), files("next/corpus"));
  EXPECT_LT(files("all/corpus").size(), corpus.size());
  const std::string reproducer = summary("all").at("findings").at(0).at("reproducer");
  EXPECT_TRUE(finds(refrace({"replay", reproducer}), "leak"));
}

TEST(TimeShareTest, MovesTimeToWhereCoverageStillGrows) {
  TimeShare share(3, 1);
  std::array<int, 3> turns{};
  for (int turn = 0; turn < 1000; ++turn) {
    const std::size_t search = share.begin_turn().value();
    const bool grows = search == 0 || (search == 1 && turns[1] < 3);
    share.end_turn(search, 1, grows ? 10 : 0);
    ++turns[search];
  }
  EXPECT_NEAR(turns[0], 780, 30);
  EXPECT_NEAR(turns[1], 120, 25);
  EXPECT_NEAR(turns[2], 100, 10);
}

TEST(TimeShareTest, KeepsEveryJobBusyAndGivesNoneToARetiredSearch) {
  TimeShare share(3, 8);
  share.retire(1);
  std::array<int, 3> turns{};
  for (int job = 0; job < 8; ++job) ++turns[share.begin_turn().value()];
  EXPECT_THAT(turns, ElementsAre(4, 0, 4));
}

}  // namespace
}  // namespace refrace::test
