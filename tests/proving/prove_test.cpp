// `explore --complete`, `test --complete` and `prove`, as a user runs them.
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::Not;

class Proving : public CommandTest {
 protected:
  Finished run(Words arguments, const Words& more = {}, const std::string& mode = "") const {
    arguments.insert(arguments.end(), {"--seed", "1"});
    arguments.insert(arguments.end(), more.begin(), more.end());
    return refrace(arguments, {{"MODE", mode}});
  }

  static Json json_of(const Finished& finished, int status = 0) {
    EXPECT_TRUE(exits(finished, status));
    return Json::parse(finished.out);
  }
};

class CompleteExplore : public Proving {
 protected:
  static constexpr const char* kUpgrades = R"(refrace 2
target std-shared-ptr
setup:
  a = make
  w = downgrade a
  x = downgrade a
thread 1:
  use_count a
  drop a
thread 2:
  b = upgrade w
  drop b
thread 3:
  c = upgrade x
)";

  Finished explore(const Words& more) const {
    return run({"explore", write("program.ops", kUpgrades)}, more);
  }

  static std::set<Json> outcomes_of(const Json& report) {
    std::set<Json> outcomes;
    for (const Json& outcome : report["outcomes"]) outcomes.insert(outcome["results"]);
    return outcomes;
  }
};

TEST_F(CompleteExplore, HasTheOutcomesOfABoundedSearchInFewerSchedules) {
  const Json complete = json_of(explore({"--complete", "--json"}));
  const Json bounded = json_of(explore({"--preemptions", "2", "--json", "--time", "10m"}));
  EXPECT_EQ(complete["complete"], true);
  EXPECT_GT(outcomes_of(complete).size(), 4);
  EXPECT_EQ(outcomes_of(complete), outcomes_of(bounded));
  EXPECT_LT(2 * complete["schedules"].get<int>(), bounded["schedules"].get<int>());
  EXPECT_FALSE(complete["model"].empty() || complete["omits"].empty());
}

TEST_F(CompleteExplore, GivesNoVerdictIfTheBudgetEndsIt) {
  const Finished cut_short = explore({"--complete", "--executions", "30"});
  EXPECT_TRUE(exits(cut_short, 3));
  EXPECT_THAT(unwrapped(cut_short), HasSubstr("incomplete: the budget ran out"));
  EXPECT_THAT(unwrapped(cut_short), HasSubstr("branches most at "));
}

TEST_F(CompleteExplore, RefusesABoundOrAnotherProfile) {
  EXPECT_TRUE(exits(explore({"--complete", "--preemptions", "3"}), 2));
  EXPECT_TRUE(exits(explore({"--complete", "--profile", "memory"}), 2));
}

class CompleteTest : public Proving {
 protected:
  Finished test(const std::string& mode, const Words& more = {}) const {
    return run({"test", source("tests/proving/threads.cpp"), "--complete"}, more, mode);
  }
};

TEST_F(CompleteTest, EndsOnWaitsAndSpins) {
  for (const char* mode : {"waits_in_a_loop", "spin_lock", "spins_for_sleeper", "polls"}) {
    const Json report = json_of(test(mode, {"--json"}));
    EXPECT_EQ(report["complete"], true) << mode;
    EXPECT_LT(report["executions"], 2000) << mode;
  }
}

TEST_F(CompleteTest, FindsWhatOnlyOneScheduleShows) {
  for (const char* mode :
       {"waits_once", "takes_turns", "gives_up", "detached", "repeats_a_load", "reuses"}) {
    const Finished found = test(mode);
    ASSERT_TRUE(finds(found, "test-failed")) << mode;
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(found)}, {{"MODE", mode}}), "test-failed"))
        << mode;
  }
  EXPECT_TRUE(finds(test("lock_order"), "deadlock"));
  EXPECT_TRUE(finds(test("parks"), "deadlock"));
}

TEST_F(CompleteTest, NamesALoopThatHasNoEnd) {
  const Json report = json_of(test("counts_rounds", {"--json"}), 3);
  EXPECT_EQ(report["complete"], false);
  EXPECT_THAT(report["incomplete_because"], HasSubstr("the last at threads.cpp:"));
  EXPECT_EQ(report["tests"][0]["passed"], false);
}

class Prove : public Proving {
 protected:
  Finished prove(const std::string& target, int ops, const Words& more = {},
                 const std::string& mode = "") const {
    return run({"prove", target, "--ops", std::to_string(ops)}, more, mode);
  }
  Finished prove_pointer(const std::string& mode, int ops, const Words& more = {}) const {
    return prove(source("tests/proving/pointer.cpp"), ops, more, mode);
  }
};

TEST_F(Prove, CoversTheSameProgramsWithAnyNumberOfJobs) {
  const Json one = json_of(prove_pointer("plain", 3, {"--json", "--jobs", "1"}));
  const Json three = json_of(prove_pointer("plain", 3, {"--json", "--jobs", "3"}));
  EXPECT_EQ(one["complete"], true);
  EXPECT_EQ(one["ops_reached"], 3);
  EXPECT_GT(one["programs"], 1000);
  EXPECT_EQ(one["programs"], three["programs"]);
}

TEST_F(Prove, SaysWhatItOmitsAndAssumes) {
  const Finished proved = prove_pointer("striped", 3);
  EXPECT_TRUE(exits(proved, 0));
  for (const char* words : {"proved for every program of up to 3 operations on 2 threads",
                            "bulk operations (clone_many", "destructor scripts", "progress",
                            "these touch nothing shared: `a = move b`"}) {
    EXPECT_THAT(unwrapped(proved), HasSubstr(words));
  }
}

TEST_F(Prove, KeepsAnOperationThatIsOnlyNearlyLikeAnother) {
  EXPECT_TRUE(exits(prove_pointer("hasty_assignment", 2), 0));
  const Finished found = prove_pointer("hasty_assignment", 3, {"--jobs", "1"});
  ASSERT_TRUE(finds(found, "leak"));
  EXPECT_TRUE(
      finds(refrace({"replay", reproducer_of(found)}, {{"MODE", "hasty_assignment"}}), "leak"));
}

TEST_F(Prove, SaysHowFarItGotAndNeverThatItProvedLess) {
  const Finished cut_short = prove_pointer("plain", 4, {"--executions", "6000", "--jobs", "1"});
  EXPECT_TRUE(exits(cut_short, 3));
  EXPECT_THAT(cut_short.out, Not(HasSubstr("proved")));
  EXPECT_THAT(unwrapped(cut_short),
              HasSubstr("every program of up to 3 operations on 2 threads is clean"));
}

TEST_F(Prove, GivesATargetThatKeepsStateNewProcesses) {
  const Json report =
      json_of(prove_pointer("keeps_state", 2, {"--json", "--without", "make,move,reset,read"}));
  EXPECT_EQ(report["complete"], true);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("keeps state"));
}

TEST_F(Prove, ProvesAStackWithHazardPointersAndFindsItsWeakStore) {
  const std::string stack = source("examples/treiber_stack/adapter.cpp");
  EXPECT_EQ(json_of(prove(stack, 3, {"--json"}))["complete"], true);
  EXPECT_TRUE(
      finds_one_of(prove(stack, 2, {"--", "-DWEAK_HAZARD"}), {"data-race", "use-after-free"}));
}

TEST_F(Prove, FindsAWaitThatNeverEnds) {
  EXPECT_TRUE(finds(prove_pointer("spins", 2), "livelock"));
}

TEST_F(Prove, FindsAFaultThatNeedsASecondCell) {
  EXPECT_TRUE(
      finds(prove(source("targets/faults/adapters/hole_in_referrers.cpp"), 1, {"--", "-DFAULT"}),
            "use-after-free"));
}

TEST_F(Prove, NeedsASize) {
  EXPECT_TRUE(exits(refrace({"prove", "std-shared-ptr"}), 2));
  EXPECT_TRUE(exits(prove("std-shared-ptr", 13), 2));
}

}  // namespace
}  // namespace refrace::test
