// Finding, shrinking and replaying, end to end.
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string counted() { return source("tests/adapters/counted.cpp"); }

// The lines of a reproducer up to its schedule.
Words program_lines(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line) && line != "schedule:";)
    lines.push_back(line + "\n");
  return lines;
}

// The program with each one operation, or each whole thread, left out.
Words one_step_smaller(const Words& lines) {
  Words programs;
  for (std::size_t first = 0; first < lines.size(); ++first) {
    std::size_t end = first + 1;
    if (lines[first].starts_with("thread ")) {
      while (end < lines.size() && lines[end].starts_with("  ")) ++end;
    } else if (!lines[first].starts_with("  ")) {
      continue;
    }
    std::string& program = programs.emplace_back();
    for (std::size_t i = 0; i < lines.size(); ++i) program += i < first || i >= end ? lines[i] : "";
  }
  return programs;
}

struct Bug {
  const char* mode;
  const char* kind;
  int most_ops;
};

void PrintTo(const Bug& bug, std::ostream* out) { *out << bug.mode; }

class PlantedBug : public CommandTest, public testing::WithParamInterface<Bug> {};

TEST_P(PlantedBug, IsShrunkToAMinimalProgramThatReplays) {
  const Environment faulty = {{"MODE", GetParam().mode}};
  const Finished run = check(counted(), 200'000, {"--json"}, faulty);
  ASSERT_TRUE(exits(run, 1));
  const json finding = json::parse(run.out).at("findings").at(0);
  EXPECT_EQ(finding["kind"], GetParam().kind);
  EXPECT_LE(finding["ops"], GetParam().most_ops);
  const std::string reproducer = finding["reproducer"];
  for (int i = 0; i < 3; ++i)
    EXPECT_TRUE(finds(refrace({"replay", reproducer}, faulty), GetParam().kind));
  EXPECT_TRUE(finds(check(counted(), 2000, {"--programs", reproducer}, faulty), GetParam().kind));
  // With the bug gone, the same command is the test that a fix holds.
  EXPECT_TRUE(exits(check(counted(), 500, {"--programs", reproducer}), 0));

  const Words smaller = one_step_smaller(program_lines(read(reproducer)));
  EXPECT_GE(smaller.size(), finding["ops"].get<std::size_t>());
  for (const std::string& program : smaller) {
    const Finished again =
        check(counted(), 1000, {"--programs", write("smaller.ops", program)}, faulty);
    EXPECT_FALSE(finds(again, GetParam().kind)) << program;
    EXPECT_NE(again.status, 2) << again.err;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, PlantedBug,
                         testing::Values(Bug{"relaxed", "data-race", 4},
                                         Bug{"second-look", "use-after-free", 4},
                                         Bug{"forgets", "leak", 3}, Bug{"drips", "leak", 2},
                                         Bug{"miscounts", "wrong-result", 3},
                                         Bug{"under-lock", "deadlock", 5}));

using Check = CommandTest;

TEST_F(Check, ACleanRunSaysWhatItCovered) {
  const Finished run = check(counted(), 20'000);
  EXPECT_TRUE(exits(run, 0));
  for (const char* part : {"counted: nothing found", "20,000 (20,000 full)", "distinct", "follow",
                           "strong, slot, use_count"}) {
    EXPECT_THAT(run.out, HasSubstr(part));
  }
}

TEST_F(Check, HistoriesWithAStaleLoadAreCountedAsUnchecked) {
  const std::string program = write("a.ops",
                                    "refrace 2\nsetup:\n a = make\n b = clone a\n"
                                    "thread 1:\n drop a\nthread 2:\n use_count b\n");
  const auto run = [&](const Words& more) {
    Words options = {"--profile", "memory", "--programs", program};
    options.insert(options.end(), more.begin(), more.end());
    return check(counted(), 500, options).out;
  };
  const json summary = json::parse(run({"--json"}));
  const int stale = summary.at("stale_histories");
  EXPECT_GT(stale, 1);
  EXPECT_LT(stale, 500);
  EXPECT_EQ(summary.at("unchecked_histories"), 0);
  EXPECT_THAT(run({}),
              HasSubstr("unchecked      " + std::to_string(stale) + " histories had a stale load"));
  EXPECT_THAT(run({"--no-weak-memory"}), testing::Not(HasSubstr("unchecked")));
  EXPECT_EQ(json::parse(run({"--no-weak-memory", "--json"})).at("stale_histories"), 0);
  EXPECT_THAT(refrace({"explore", program, "--target", counted()}).out,
              HasSubstr("had a stale load"));
}

TEST_F(Check, StdSharedPtrIsCleanFromTheSeedCorpus) {
  EXPECT_TRUE(exits(check("std-shared-ptr", 20'000, {"--corpus", source("corpus")}), 0));
}

TEST_F(Check, OneSeedGivesOneResult) {
  const auto result = [&](const char* mode, const char* seed) {
    json summary =
        json::parse(check(counted(), 6000, {"--json", "--seed", seed}, {{"MODE", mode}}).out);
    summary.erase("seconds");
    summary.erase("seed");
    for (json& finding : summary["findings"]) finding.erase("found_after_seconds");
    return summary;
  };
  EXPECT_EQ(result("", "7"), result("", "7"));
  EXPECT_NE(result("", "7"), result("", "8"));
  EXPECT_EQ(result("second-look", "7"), result("second-look", "7"));
}

TEST_F(Check, WithoutLeavesOperationsOut) {
  const Finished run =
      check(counted(), 4000, {"--json", "--without", "LOAD, clone_many"}, {{"MODE", "forgets"}});
  ASSERT_TRUE(exits(run, 0));
  const json operations = json::parse(run.out)["operations"];
  EXPECT_TRUE(operations.contains("store"));
  EXPECT_FALSE(operations.contains("load") || operations.contains("clone_many"));
}

TEST_F(Check, ARunThatMadeNoObjectIsNoVerdict) {
  EXPECT_TRUE(exits(check(counted(), 500, {"--without", "make"}), 3));
  EXPECT_TRUE(exits(check(counted(), 10, {"--programs", write("a.ops", "refrace 2\n")}), 3));
}

TEST_F(Check, KeepGoingReportsEachBugOnce) {
  const Finished run = check(counted(), 1500, {"--json", "--keep-going"}, {{"MODE", "two-bugs"}});
  ASSERT_TRUE(exits(run, 1));
  const json summary = json::parse(run.out);
  Words kinds;
  for (const json& finding : summary["findings"]) kinds.push_back(finding["kind"]);
  EXPECT_THAT(kinds, testing::UnorderedElementsAre("leak", "wrong-result"));
}

TEST_F(Check, ImmortalsAreNotTakenForMissingInstrumentation) {
  const std::string immortal = "refrace 2\nthread 1:\n  a = make_immortal tagged\n  b = clone a\n";
  const Finished idle = check("runtime-lockfree", 10, {"--programs", write("a.ops", immortal)});
  EXPECT_TRUE(exits(idle, 3));
  EXPECT_THAT(idle.err, HasSubstr("no program made an object that is counted"));
  const std::string stored = write("b.ops", immortal + "  store s b\n");
  EXPECT_TRUE(exits(check("runtime-lockfree", 10, {"--programs", stored}), 0));
}

TEST_F(Check, AReproducerReplaysFromAnotherCheckout) {
  write("one place/my ptr.cpp", "#include <counted.cpp>\n");
  write("one place/inc/counted.cpp", read_file(counted()));
  write("one place/inc/intrusive.hpp", read_file(source("tests/adapters/intrusive.hpp")));
  const Environment faulty = {{"MODE", "second-look"}};
  const Finished run = check(
      "one place/my ptr.cpp", 50'000,
      {"--json", "--profile", "memory", "--out", "one place/out", "--", "-Ione place/inc"}, faulty);
  ASSERT_TRUE(exits(run, 1));
  const json finding = json::parse(run.out).at("findings").at(0);
  const fs::path reproducer = finding["reproducer"].get<std::string>();
  fs::rename(folder / "one place", folder / "another");
  EXPECT_TRUE(
      finds(refrace({"replay", "another" / reproducer.lexically_relative("one place")}, faulty),
            finding["kind"].get<std::string>()));
}

TEST_F(Check, AReplayRunsNoScheduleButItsOwn) {
  const std::string file = write("a.ops", "refrace 2\nthread 1:\n a = make\n");
  const Finished run = refrace({"replay", file, "--target", counted(), "--json"});
  ASSERT_TRUE(exits(run, 0));
  EXPECT_EQ(json::parse(run.out).at("executions"), 2 * 32);
}

TEST_F(Check, ALongRunOfAccessesIsShownToItsEnd) {
  const std::string file =
      write("a.ops", "refrace 2\nthread 1:\n a = make\n p = clone_many a 99\n use_count a => 1\n");
  const Finished run = refrace({"replay", file, "--target", counted()});
  ASSERT_TRUE(finds(run, "wrong-result"));
  EXPECT_THAT(run.out, HasSubstr(": 1 -> 100 (99 times) "));
}

TEST_F(Check, AReplayThatDivergesNamesTheStep) {
  const Finished run = refrace({"replay", write("a.ops", R"(refrace 2
target std-shared-ptr
thread 1:
  a = make
thread 2:
  b = make
schedule:
  at thread 1 op 1 step 900 run thread 2
)")});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_THAT(run.err, HasSubstr("at thread 1 op 1 step 900"));
}

TEST_F(Check, AFileWithNoScheduleGetsTheDefaultAndItsExpectedResultsAreChecked) {
  const std::string program =
      "refrace 2\ntarget std-shared-ptr\nsetup:\n a = make\n w = downgrade a\n"
      "thread 1:\n drop a\nthread 2:\n b = upgrade w => ";
  EXPECT_TRUE(exits(refrace({"replay", write("a.ops", program + "empty")}), 0));
  EXPECT_TRUE(finds(refrace({"replay", write("a.ops", program + "obj1")}), "wrong-result"));
}

}  // namespace
}  // namespace refrace::test
