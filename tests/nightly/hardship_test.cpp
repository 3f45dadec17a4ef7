// A campaign that is killed, runs out of disk, or has its target changed under it.
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;
using namespace std::chrono_literals;

class Hardship : public CampaignTest {
 protected:
  Launch in_background(Words words, const MemoryFile& log) const {
    words.insert(words.begin(), command_path());
    return {.arguments = words,
            .descriptors = {{STDOUT_FILENO, log.descriptor()}, {STDERR_FILENO, log.descriptor()}},
            .directory = folder};
  }

  // The limit is only there so that a failure is no hang.
  void await(const std::string& path) const {
    for (int looks = 0; looks < 30'000 && !fs::exists(folder / path); ++looks) {
      std::this_thread::sleep_for(10ms);
    }
  }
};

TEST_F(Hardship, SearchGoesPastAShallowBugToThoseBehindIt) {
  plant({{"crashes", "load-aborts fifth-store"}, {"leaks", "load-leaks count-leaks"}});
  EXPECT_TRUE(exits(night("c", 40'000), 1));
  EXPECT_THAT(standings("c"), UnorderedElementsAre("crashes crash new", "crashes crash new",
                                                   "leaks leak new", "leaks leak new"));
  plant({{"crashes", "load-aborts"}, {"leaks", "count-leaks"}});
  EXPECT_TRUE(exits(night("c", 1), 1));
  EXPECT_THAT(standings("c"), UnorderedElementsAre("crashes crash known", "crashes crash fixed",
                                                   "leaks leak known", "leaks leak fixed"));
}

TEST_F(Hardship, AFindingWhoseLinesMoveStaysKnown) {
  const Environment bugs = {{"MODE", "load-aborts"}};
  write("mine.cpp", adapter_text());
  ASSERT_TRUE(exits(refrace(night_words("c", 500, {"mine.cpp"}), bugs), 1));
  const Json before = summary("c").at("findings").at(0);
  write("mine.cpp", "\n\n\n" + adapter_text());
  EXPECT_TRUE(exits(refrace(night_words("c", 500, {"mine.cpp"}), bugs), 1));
  EXPECT_THAT(standings("c"), ElementsAre("switchable crash known"));
  EXPECT_NE(summary("c").at("findings").at(0).at("signature"), before.at("signature"));
  // While it does not build, nothing can be called fixed.
  write("mine.cpp", "#error not now\n");
  EXPECT_TRUE(exits(night("c", 500, {"mine.cpp"}), 1));
  EXPECT_THAT(standings("c"), ElementsAre("switchable crash known"));
}

TEST_F(Hardship, SigkillAtFiftyMomentsLosesNothing) {
  plant({{"a", "load-aborts count-leaks"}, {"c", ""}});
  // The moments are spread over the whole of a night, however fast this machine is.
  night("warm", 1);
  const auto began = std::chrono::steady_clock::now();
  night("warm", 300);
  const auto whole_night = std::chrono::steady_clock::now() - began;

  write("c/campaign.json", read("warm/campaign.json"));
  write("c/corpus/c/shortest.ops", "refrace 1\nsetup:\n  a = make\n");
  write("c/corpus/c/for-another-target.ops", "refrace 1\nsetup:\n  a = make\n  w = downgrade a\n");
  const Files irreplaceable = files("c/corpus/c");
  std::mt19937 random(1);
  Files findings;
  for (int kills = 0; kills < 50;) {
    const MemoryFile log;
    Process driver(in_background(night_words("c", 300), log));
    std::this_thread::sleep_for(whole_night * std::uniform_real_distribution(0.0, 1.0)(random));
    kill(driver.id(), SIGKILL);
    const int status = driver.wait();
    ASSERT_THAT(status, testing::AnyOf(1, 128 + SIGKILL)) << log.tail(4000);
    kills += status == 1 ? 0 : 1;
    EXPECT_THAT(log.tail(100'000), Not(HasSubstr("set aside")));
    ASSERT_THAT(names(files("c/findings")), IsSupersetOf(names(findings)));
    findings = files("c/findings");
    // An entry goes only if minimising finds shorter ones that cover as much. None covers these.
    ASSERT_THAT(files("c/corpus/c"), IsSupersetOf(irreplaceable));
  }
  const Finished last = night("c", 1500);
  EXPECT_TRUE(exits(last, 1));
  EXPECT_THAT(last.err, Not(HasSubstr("set aside")));
  EXPECT_EQ(standings("c").size(), 2U);
  EXPECT_FALSE(fs::exists(folder / "c/scratch"));
}

TEST_F(Hardship, AKilledNightIsResumedAndItsFindingsAreStillNew) {
  plant({{"a", "load-aborts"}});
  const MemoryFile log;
  Process driver(in_background(night_words("c", 2'000'000'000), log));
  await("c/corpus/a");
  EXPECT_TRUE(refuses(night("c", 1), "c is in use"));
  kill(driver.id(), SIGKILL);
  driver.wait();
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("has not ended"));
  const Files corpus = files("c/corpus");
  EXPECT_THAT(refrace({"report", "c", "--out", "r"}).out, HasSubstr("has not ended"));
  EXPECT_EQ(files("r/corpus"), corpus);
  const Finished run = night("c", 500);
  EXPECT_THAT(run.out, HasSubstr("resumed night 1"));
  EXPECT_THAT(standings("c"), ElementsAre("a crash new"));
}

TEST_F(Hardship, SigtermEndsANightWithItsReport) {
  plant({{"a", ""}});
  const MemoryFile log;
  Process driver(in_background(night_words("c", 2'000'000'000), log));
  await("c/corpus/a");
  kill(driver.id(), SIGTERM);
  EXPECT_EQ(driver.wait(), 130);
  EXPECT_THAT(read("c/index.html"), HasSubstr("was interrupted"));
  EXPECT_EQ(summary("c").at("passed"), false);
  EXPECT_TRUE(exits(refrace({"report", "c", "--out", "r"}), 3));
}

TEST_F(Hardship, AFindingIsOnTheDiskBeforeItIsAnnounced) {
  plant({{"a", "load-aborts"}});
  Words traced = night_words("c", 1, {"--profile", "memory"});
  traced.insert(traced.begin(),
                {"strace", "-y", "-e", "trace=fsync,rename,write", "-o", "calls", command_path()});
  ASSERT_TRUE(exits(run_process({.arguments = traced, .directory = folder}), 1));
  const std::string calls = read("calls");
  EXPECT_THAT(calls.substr(0, calls.find("refrace: a: found")),
              testing::ContainsRegex("fsync.[^\n]*/c/findings/a/[^\n]*json[^\n]*\nrename[^\n]*\n"
                                     "fsync.[^\n]*/c/findings/a>"));
}

TEST_F(Hardship, ANightKeepsTheSourcesThatItBeganWith) {
  const std::string good = adapter_text();
  write("t.cpp", good);
  ASSERT_TRUE(exits(gated_night("c", {"t.cpp"}), 0));
  fs::remove_all(folder / "c/corpus");
  Words words = night_words("c", 20'000, {"t.cpp"});
  std::erase(words, "--no-bench");
  const MemoryFile log;
  Process driver(in_background(words, log));
  await("c/corpus/switchable");
  kill(driver.id(), SIGSTOP);
  // It is both wrong and slower.
  std::string bad = good;
  for (const std::string condition : {"with(\"load-aborts\")", "with(\"more-steps\")"}) {
    bad.replace(bad.find(condition), condition.size(), "true");
  }
  write("t.cpp", bad);
  EXPECT_TRUE(finds(check("t.cpp", 1000), "crash"));
  kill(driver.id(), SIGCONT);
  EXPECT_EQ(driver.wait(), 0) << log.tail(4000);
}

TEST_F(Hardship, AnEditWhileTheGateRunsIsNeitherAGainNorARegression) {
  // Its benchmarks edit it.
  std::string text = adapter_text();
  const std::string never = "with(\"bench-aborts\")) std::abort()";
  text.replace(text.find(never), never.size(), "true) std::system(\"echo >>t.cpp\")");
  write("t.cpp", text);
  const Finished run = gated_night("c", {"t.cpp"});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_THAT(unwrapped(run), testing::HasSubstr("edited before its benchmarks had run"));
  EXPECT_THAT(files("c/baselines"), testing::IsEmpty());
}

// On a small file system that only this test's own processes can see.
TEST_F(Hardship, AFullDiskLosesNothing) {
  const Words in_private = {"unshare", "--map-root-user", "--mount", "sh", "-c"};
  const auto shell = [&](const std::string& script, const Words& arguments) {
    Launch launch{.arguments = in_private, .directory = folder};
    launch.arguments.insert(launch.arguments.end(), {script, "sh"});
    launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
    return run_process(launch);
  };
  fs::create_directory(folder / "disk");
  if (shell("mount -t tmpfs none disk", {}).status != 0) GTEST_SKIP() << "no user namespaces here";

  plant({{"a", "load-aborts"}});
  ASSERT_TRUE(exits(night("before", 300), 1));
  plant({{"a", "load-aborts count-leaks"}});
  // Tonight cannot run it, so minimising cannot drop it.
  const std::string irreplaceable = "corpus/a/for-another-target.ops";
  write("before/" + irreplaceable, "refrace 1\nsetup:\n  a = make\n  w = downgrade a\n");
  // How much a night needs depends on what it meets. So the disk grows until it is enough, and
  // fills at ever later moments on the way.
  for (int free_pages = 0;; free_pages = 2 * free_pages + 1) {
    SCOPED_TRACE(free_pages);
    fs::remove_all(folder / "after");
    Words arguments = night_words("disk", 3000);
    arguments.insert(arguments.begin(), {std::to_string(free_pages * 4), command_path()});
    const Finished run = shell(R"(
      mount -t tmpfs -o size=4m none disk && cp -r before/. disk &&
      mount -o remount,size=$(($(df -k --output=used disk | tail -n 1) + $1))k disk || exit 99
      shift; "$@"; status=$?; cp -r disk after; exit $status)",
                               arguments);
    EXPECT_THAT(names(files("after/findings")), IsSupersetOf(names(files("before/findings"))));
    EXPECT_TRUE(fs::exists(folder / "after" / irreplaceable));
    if (free_pages == 0) {
      EXPECT_TRUE(exits(run, 3));
      EXPECT_THAT(files("after/corpus"), IsSupersetOf(files("before/corpus")));
    }
    const bool was_enough = run.status == 1;
    if (!was_enough) {
      ASSERT_TRUE(exits(run, 3));
      ASSERT_THAT(run.err, HasSubstr("No space left on device"));
      EXPECT_THAT(night("after", 1500).err, Not(HasSubstr("set aside")));
    }
    EXPECT_THAT(standings("after"), ElementsAre("a leak new", "a crash known"));
    if (was_enough) break;
  }
}

TEST_F(Hardship, ManyTargetsAndJobsAllRun) {
  std::map<std::string, std::string> targets;
  for (int i = 0; i < 16; ++i) targets["t" + std::to_string(i)] = "";
  plant(targets);
  EXPECT_TRUE(exits(night("c", 3000, {"--jobs", "3"}), 0));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "c/corpus"), {}), 16);
}

TEST_F(Hardship, ASlowdownFailsEveryNightUntilItIsTheBaseline) {
  plant({{"a", ""}});
  EXPECT_TRUE(exits(gated_night("c"), 0));
  plant({{"a", "more-steps"}});
  for (int nights = 0; nights < 2; ++nights) {
    const Finished slower = gated_night("c");
    EXPECT_TRUE(exits(slower, 1));
    EXPECT_THAT(slower.out, HasSubstr("benchmark regression"));
  }
  EXPECT_TRUE(exits(gated_night("c", {"--new-baseline"}), 0));
  EXPECT_TRUE(exits(gated_night("c"), 0));
}

}  // namespace
}  // namespace refrace::test
