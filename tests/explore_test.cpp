#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

constexpr const char* kUpgrade = R"(refrace 2
target std-shared-ptr
setup:
  a = make
  w = downgrade a
thread 1:
  drop a
thread 2:
  b = upgrade w
)";

constexpr const char* kLoadAndStore = R"(refrace 2
setup:
  a = make
  b = make
  store s a
  drop a
thread 1:
  c = load s
thread 2:
  store s b
)";

constexpr const char* kTwoLoads =
    "refrace 2\nsetup:\n c = make\nthread 1:\n a = load s\nthread 2:\n b = load s\n";

class Explore : public CommandTest {
 protected:
  Finished explore(const std::string& program, Words more, const Environment& environment = {}) {
    more.insert(more.begin(), {"explore", write("program.ops", program), "--jobs", "1", "--seed",
                               "1", "--time", "10m"});
    return refrace(more, environment);
  }

  Json explored(const std::string& program, Words more, const Environment& environment = {}) {
    more.emplace_back("--json");
    const Finished run = explore(program, more, environment);
    EXPECT_TRUE(exits(run, 0));
    return Json::parse(run.out);
  }

  static std::set<Json> outcomes_of(const Json& report) {
    std::set<Json> outcomes;
    for (const Json& outcome : report["outcomes"]) outcomes.insert(outcome["results"]);
    return outcomes;
  }

  const std::string ordered = source("tests/adapters/ordered.cpp");
};

TEST_F(Explore, ListsEachOutcomeWithItsCount) {
  const Finished run = explore(kUpgrade, {});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, HasSubstr("std-shared-ptr: 2 outcomes; the search is complete"));
  EXPECT_THAT(run.out, HasSubstr("thread 2  b = upgrade w  => empty"));
  EXPECT_THAT(run.out, HasSubstr("thread 2  b = upgrade w  => obj1"));

  const Json report = explored(kUpgrade, {"--preemptions", "0", "--no-weak-memory"});
  EXPECT_EQ(report["schedules"], 2);
  ASSERT_EQ(report["outcomes"].size(), 2);
  for (const Json& outcome : report["outcomes"]) {
    EXPECT_EQ(outcome["profiles"], (Json{{"full", 1}}));
  }
}

TEST_F(Explore, SaysWhenTheBudgetRanOut) {
  const Json report = explored(kUpgrade, {"--executions", "10"});
  EXPECT_EQ(report["complete"], false);
  EXPECT_EQ(report["incomplete_because"], "the budget ran out");
}

TEST_F(Explore, EndsOnASpinLock) {
  const Json report = explored(kLoadAndStore, {"--target", ordered, "--preemptions", "3"});
  EXPECT_EQ(report["complete"], true);
  EXPECT_EQ(report["outcomes"].size(), 2);
  EXPECT_THAT(report["notes"], testing::IsEmpty());
}

TEST_F(Explore, GivesEachScheduleAColdCache) {
  const Words options = {"--target", ordered, "--preemptions", "1", "--profile", "memory"};
  const Json report = explored(kTwoLoads, options, {{"MODE", "cache"}});
  EXPECT_EQ(report["complete"], true);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("each schedule got a new process"));
  Words fresh = options;
  fresh.emplace_back("--fresh");
  EXPECT_EQ(report["schedules"], explored(kTwoLoads, fresh, {{"MODE", "cache"}})["schedules"]);
  EXPECT_TRUE(finds(explore(kTwoLoads, options, {{"MODE", "cache"}, {"FRAGILE", "1"}}), "crash"));
}

TEST_F(Explore, DoesNotCallItCompleteIfTheTargetNeverRepeatsItself) {
  const Json report = explored("refrace 2\nthread 1:\n a = load s\nthread 2:\n b = make\n",
                               {"--target", ordered, "--profile", "memory", "--executions", "60"},
                               {{"MODE", "moody"}});
  EXPECT_EQ(report["complete"], false);
  EXPECT_THAT(report["incomplete_because"].dump(), HasSubstr("in two ways"));
}

TEST_F(Explore, CatchesAHazardPointerThatNeedsSeqCst) {
  const auto hazard = [&](const Words& more) {
    Words options = {"--target", source("targets/faults/adapters/hazard_ordering.cpp"), "--profile",
                     "memory"};
    options.insert(options.end(), more.begin(), more.end());
    return explore(kLoadAndStore, options);
  };
  const Finished run = hazard({"--", "-DFAULT"});
  EXPECT_TRUE(finds(run, "use-after-free"));
  EXPECT_THAT(read(reproducer_of(run)), HasSubstr("read older"));
  EXPECT_TRUE(finds(refrace({"replay", reproducer_of(run)}), "use-after-free"));
  EXPECT_THAT(hazard({"--no-weak-memory", "--", "-DFAULT"}).out, HasSubstr("is complete"));
  EXPECT_THAT(hazard({}).out, HasSubstr("is complete"));
}

// Two threads, each with a strong and a weak handle to one object, and two operations.
std::string random_program(std::mt19937& random) {
  const Words operations = {"drop a{0}",      "drop a{0}",          "b{0} = upgrade w{0}",
                            "use_count a{0}", "drop w{0}",          "b{0} = clone a{0}",
                            "use_count a{0}", "a{0} = upgrade w{0}"};
  std::string text =
      "refrace 2\ntarget std-shared-ptr\nsetup:\n a1 = make\n a2 = clone a1\n"
      " w1 = downgrade a1\n w2 = downgrade a1\n";
  for (const int thread : {1, 2}) {
    text += fmt::format("thread {}:\n", thread);
    for (int op = 0; op < 2; ++op) {
      text += fmt::format(fmt::runtime(operations[random() % operations.size()]), thread) + "\n";
    }
  }
  return text;
}

TEST_F(Explore, HasEveryOutcomeThatRandomSearchReaches) {
  std::mt19937 random(1);
  int with_a_choice = 0;
  for (int round = 0; round < 12; ++round) {
    const std::string program = random_program(random);
    const Json all =
        explored(program, {"--profile", "memory", "--preemptions", "3", "--weak-choices", "2"});
    ASSERT_EQ(all["complete"], true) << program;
    const std::set<Json> reached =
        outcomes_of(explored(program, {"--profile", "memory", "--random", "--executions", "2000"}));
    EXPECT_THAT(reached, testing::IsSubsetOf(outcomes_of(all))) << program;
    with_a_choice += reached.size() > 1 ? 1 : 0;
  }
  EXPECT_GE(with_a_choice, 6);
}

TEST_F(Explore, RefusesBoundsThatMeanNothing) {
  EXPECT_TRUE(refuses(explore(kUpgrade, {"--preemptions", "many"}), "whole number"));
  EXPECT_TRUE(refuses(explore(kUpgrade, {"--random", "--preemptions", "1"}), "--random"));
  EXPECT_TRUE(refuses(explore(kTwoLoads, {}), "--target"));
}

class LockFreedom : public Explore {};

TEST_F(LockFreedom, TheLockFreeVariantKeepsItsClaim) {
  const Json report =
      explored(kLoadAndStore, {"--target", "runtime-lockfree", "--profile", "memory"});
  EXPECT_THAT(report["capabilities"].dump(), HasSubstr("lock_free"));
  EXPECT_EQ(report["complete"], true);
}

TEST_F(LockFreedom, TheSpinlockVariantCannotMakeIt) {
  const Words options = {"--profile", "memory", "--", "-DREFRACE_CLAIM_LOCK_FREE"};
  const Finished run = check("arc-spinlock", 20'000, options);
  EXPECT_TRUE(finds(run, "not-lock-free"));
  EXPECT_THAT(read(reproducer_of(run)), HasSubstr("suspend for thread"));
  EXPECT_TRUE(
      finds(refrace({"explore", reproducer_of(run), "--profile", "memory"}), "not-lock-free"));
}

}  // namespace
}  // namespace refrace::test
