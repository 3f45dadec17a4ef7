// `refrace stress` and `--against`, end to end. Which round finds a fault is up to the machine, so
// each has a budget of many times what it needs.
#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string planted() { return source("stress/tests/planted.cpp"); }

class Stress : public CommandTest {
 protected:
  Finished stress(const std::string& mode, int executions, const Words& more) const {
    Words arguments = {"stress", planted(),      "--seed",
                       "1",      "--executions", std::to_string(executions)};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return refrace(arguments, {{"MODE", mode}});
  }

  // Returns the finding.
  json expect_small_reproducer(const std::string& mode, const Words& more,
                               const Words& kinds) const {
    Words arguments = more;
    arguments.emplace_back("--json");
    const Finished run = stress(mode, 200'000, arguments);
    EXPECT_TRUE(exits(run, 1));
    json finding = json::parse(run.out).at("findings").at(0);
    EXPECT_THAT(kinds, testing::Contains(finding["kind"]));
    EXPECT_EQ(finding["confirmed"], true);
    EXPECT_LE(finding["ops"], 8);
    EXPECT_TRUE(
        finds(refrace({"replay", finding["reproducer"]}, {{"MODE", mode}}), finding["kind"]));
    return finding;
  }
};

TEST_F(Stress, ACorrectTargetIsCleanAndContendedAtEachWidth) {
  for (const int threads : {2, 8, 64}) {
    const Finished run = stress("", 300, {"--threads", std::to_string(threads), "--json"});
    ASSERT_TRUE(exits(run, 0));
    const json summary = json::parse(run.out);
    EXPECT_EQ(summary["executions"], 300);
    EXPECT_EQ(summary["profiles"], (json{{"memory", 150}, {"race", 150}}));
    EXPECT_EQ(summary["stress"]["threads"], threads);
    EXPECT_GT(summary["stress"]["soaks"], 0);
    EXPECT_GT(summary["stress"]["overlapped_executions"], 10);
  }
}

// Without jitter these threads mostly run one after another, so only a missing edge shows the race.
TEST_F(Stress, NeitherTheBarrierNorTheRecordingHidesARace) {
  expect_small_reproducer("relaxed", {"--profile", "race", "--no-jitter"}, {"data-race"});
}

TEST_F(Stress, AFailureOfManyThreadsShrinksToTwo) {
  const json finding =
      expect_small_reproducer("lost-update", {"--profile", "memory", "--threads", "64"},
                              {"use-after-free", "double-free", "wrong-result", "leak"});
  EXPECT_EQ(finding["threads"], 2);
}

TEST_F(Stress, TheModelChecksShortRounds) {
  expect_small_reproducer("gives-up", {"--profile", "memory"}, {"wrong-result"});
}

TEST_F(Stress, GrowthWithoutEndIsALeakAndACacheIsNot) {
  expect_small_reproducer("drips", {"--profile", "memory", "--threads", "2"}, {"leak"});
  const std::string program = write(
      "store.ops", "refrace 2\nsetup:\na = make\nthread 1:\nclear slot\nthread 2:\nclear slot\n");
  EXPECT_TRUE(exits(stress("caches", 4000, {"--profile", "memory", "--programs", program}), 0));
}

TEST_F(Stress, WhatTheSchedulerCannotRepeatIsReportedWithItsHistory) {
  const std::string program = write("loads.ops",
                                    "refrace 2\nsetup:\na = make\nstore slot a\n"
                                    "thread 1:\nb = load slot\nthread 2:\nc = load slot\n");
  const Finished run =
      stress("gives-up-unscheduled", 200'000, {"--profile", "memory", "--programs", program});
  EXPECT_TRUE(finds(run, "wrong-result"));
  EXPECT_THAT(run.out, HasSubstr("Interleaving"));
  EXPECT_THAT(run.out, HasSubstr("=> empty"));
  EXPECT_THAT(run.out, HasSubstr("Unconfirmed: this happened on free-running threads"));
}

TEST_F(Stress, TheWatchdogShowsWhereThreadsAreBlocked) {
  const Finished run = stress("stays-locked", 200'000, {"--profile", "race"});
  EXPECT_TRUE(finds(run, "deadlock"));
  EXPECT_THAT(run.out, testing::ContainsRegex("under stress, blocked in [^\n]*\n +planted.cpp:"));
}

TEST_F(Stress, ALockLeftHeldByOneExecutionIsNoRaceInTheNext) {
  const std::string program =
      write("left.ops",
            "refrace 2\nprofile race\nthread 1:\na = load slot\nthread 2:\nclear slot\n"
            "schedule:\nat start run thread 2\n");
  EXPECT_TRUE(
      exits(refrace({"replay", program, "--target", planted()}, {{"MODE", "stays-locked"}}), 0));
}

TEST_F(Stress, TheWatchdogShowsWhereThreadsSpin) {
  const Finished run = stress("spins", 200'000, {"--profile", "memory", "--threads", "2"});
  EXPECT_TRUE(finds(run, "livelock"));
  EXPECT_THAT(run.out,
              testing::ContainsRegex("under stress, spinning in [^\n]*\n[^\n]*wait_for_nothing"));
}

TEST_F(Stress, RefusesBadOptions) {
  EXPECT_TRUE(refuses(stress("", 1, {"--threads", "1"}), "from 2 to 64"));
  EXPECT_TRUE(refuses(stress("", 1, {"--threads", "65"}), "from 2 to 64"));
  EXPECT_TRUE(refuses(stress("", 1, {"--threads", "2", "--programs", "."}), "not both"));
  EXPECT_TRUE(refuses(stress("", 1, {"--against", "std-shared-pt"}), "unknown target"));
}

using Against = Stress;

TEST_F(Against, CorrectTargetsAgreeOnWhatBothHave) {
  const Words more = {"--against", "std-shared-ptr", "--json"};
  for (const Finished& run : {stress("", 900, more), check(planted(), 900, more)}) {
    ASSERT_TRUE(exits(run, 0));
    const json summary = json::parse(run.out);
    EXPECT_EQ(summary["executions"], 900);
    EXPECT_FALSE(summary["operations"].contains("load"));
    EXPECT_FALSE(summary["operations"].contains("upgrade"));
    const json& against = summary["against"];
    EXPECT_EQ(against["sequential_programs"], 150);
    EXPECT_GT(against["equal_results"], 150);
    EXPECT_EQ(against["throughputs"][0]["target"], "planted");
    EXPECT_EQ(against["throughputs"][1]["target"], "std-shared-ptr");
    EXPECT_GT(against["throughputs"][1]["operations_per_second"], 0);
  }
}

TEST_F(Against, ADisagreementIsShrunkAndBlamesTheWrongSide) {
  const Environment miscounts = {{"MODE", "miscounts"}};
  for (const Finished& run :
       {stress("miscounts", 60'000, {"--against", "std-shared-ptr"}),
        check("std-shared-ptr", 60'000, {"--against", planted()}, miscounts)}) {
    ASSERT_TRUE(finds(run, "wrong-result"));
    EXPECT_THAT(run.out, HasSubstr("gave 2 on planted, but 3 on std-shared-ptr"));
    const std::string reproducer = reproducer_of(run);
    EXPECT_THAT(read(reproducer), HasSubstr("=> 3"));
    EXPECT_TRUE(finds(refrace({"replay", reproducer}, miscounts), "wrong-result"));
    EXPECT_TRUE(exits(refrace({"replay", reproducer, "--target", "std-shared-ptr"}), 0));
  }
}

TEST_F(Against, TheSecondTargetMustSatisfyTheModelToo) {
  const Finished run =
      check("std-shared-ptr", 9000, {"--against", planted(), "--profile", "memory", "--json"},
            {{"MODE", "lost-update"}});
  ASSERT_TRUE(exits(run, 1));
  EXPECT_EQ(json::parse(run.out)["findings"][0]["target"], "planted");
}

}  // namespace
}  // namespace refrace::test
