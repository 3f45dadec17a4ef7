#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/base/files.hpp"
#include "fault.hpp"
#include "measure.hpp"
#include "plant.hpp"
#include "replace.hpp"
#include "result.hpp"
#include "table.hpp"

namespace refrace::score {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using Verdict = Result::Verdict;

const fs::path kRoot = REFRACE_SOURCE_DIR;

Result found(const char* kind, double seconds, std::uint64_t executions, std::uint64_t ops) {
  return {Verdict::Found, executions, kind, seconds, ops, /*threads=*/2, "found.ops"};
}
const Result kClean{.verdict = Verdict::Clean, .executions = 1000};
const Result kDiverged{.verdict = Verdict::Diverged};
const Result kLeaked = found("leak", 1, 1, 1);

Fault leaking_adapter(std::uint64_t median = 0) {
  return {"lost", "C7", "control block", {"leak"}, median, {}, ""};
}

Fault in_runtime(const char* name, const char* old_text, const char* new_text,
                 std::uint64_t median = 0) {
  return {name, "C7", "", {"leak"}, median, Replacement{"rc", "file", old_text, new_text}, ""};
}

TEST(Faults, TheListHasEveryAdapterAndEveryClass) {
  std::set<std::string> names;
  std::set<std::string> adapters;
  std::set<std::string> classes;
  for (const Fault& fault : load_faults(kRoot)) {
    EXPECT_TRUE(names.insert(fault.name).second) << fault.name << " is listed twice";
    EXPECT_GT(fault.median, 0U) << fault.name << " has not been measured";
    if (!fault.replacement && fault.container.empty() && !fault.is_deep)
      adapters.insert(fault.name);
    classes.insert(fault.fault_class);
  }
  std::set<std::string> files;
  for (const auto& entry : fs::directory_iterator(kRoot / "targets/faults/adapters")) {
    if (entry.path().extension() == ".cpp") files.insert(entry.path().stem());
  }
  EXPECT_EQ(adapters, files);
  for (int i = 1; i <= 14; ++i) EXPECT_TRUE(classes.contains("C" + std::to_string(i))) << i;
}

// A name that differs between the list and the code would leave its fault off for good.
TEST(Faults, TheListHasExactlyTheSwitchesOfTheContainersAndDeepFaults) {
  std::set<std::pair<std::string, std::string>> listed;
  for (const Fault& fault : load_faults(kRoot)) {
    if (!fault.container.empty()) listed.emplace(fault.container, fault.name);
    if (fault.is_deep) listed.emplace(fault.name, fault.name);
  }
  constexpr std::string_view kSwitch = "is_on(\"";
  std::set<std::pair<std::string, std::string>> switches;
  for (const char* folder : {"containers", "deep"}) {
    for (const auto& entry : fs::directory_iterator(kRoot / "targets/faults" / folder)) {
      const std::string text = read_file(entry.path());
      for (auto at = text.find(kSwitch); at != std::string::npos; at = text.find(kSwitch, at)) {
        at += kSwitch.size();
        switches.emplace(entry.path().stem().string(), text.substr(at, text.find('"', at) - at));
      }
    }
  }
  EXPECT_EQ(listed, switches);
}

TEST(Replacements, AreLocatedInTheOriginalText) {
  const std::vector faults = {in_runtime("late", "b", "BUG a"), in_runtime("early", "a", "b BUG")};
  EXPECT_EQ(with_replacements(faults, "file", "-ab-"),
            R"(-b ::planted::is_on("early")::planted::is_on("late") a-)");
  EXPECT_EQ(with_replacements(faults, "another", "-ab-"), "-ab-");
}

TEST(Replacements, AMissingOrRepeatedTextIsRefused) {
  for (const char* text : {"-a-", "aa-aa", "aaa"}) {
    EXPECT_THAT([&] { with_replacements({in_runtime("x", "aa", "BUG")}, "file", text); },
                ThrowsMessage<std::runtime_error>(HasSubstr("x: runtime/file must have this")));
  }
}

TEST(Replacements, AnOverlapIsRefused) {
  const std::vector faults = {in_runtime("x", "ab", "BUG"), in_runtime("y", "bc", "BUG")};
  EXPECT_THAT([&] { with_replacements(faults, "file", "abc"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("x and y overlap in runtime/file")));
}

TEST(Replacements, OneWithNoSwitchIsRefused) {
  EXPECT_THAT([] { with_replacements({in_runtime("x", "a", "b")}, "file", "a"); },
              ThrowsMessage<std::runtime_error>(HasSubstr("x: its new text has no BUG")));
}

class Planting : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder_); }

  const fs::path folder_ = fs::temp_directory_path() / ("planted-" + std::to_string(getpid()));
};

TEST_F(Planting, EveryListedReplacementIsInTheCopy) {
  const std::vector<Fault> faults = load_faults(kRoot);
  plant(faults, kRoot, folder_);
  for (const Fault& fault : faults) {
    if (!fault.replacement) continue;
    EXPECT_THAT(read_file(folder_ / "runtime" / fault.replacement->file),
                HasSubstr("is_on(\"" + fault.name + "\")"));
  }
}

TEST_F(Planting, OnlyAFileThatIsWrongIsWrittenAgain) {
  const std::vector<Fault> faults = load_faults(kRoot);
  plant(faults, kRoot, folder_);
  const fs::path right = folder_ / "runtime/src/pool_stack.cpp";
  const fs::path wrong = folder_ / "runtime/src/fatal.cpp";
  const auto long_ago = fs::last_write_time(right) - std::chrono::hours(1);
  fs::last_write_time(right, long_ago);
  write_file(wrong, "");
  plant(faults, kRoot, folder_);
  EXPECT_TRUE(fs::last_write_time(right) == long_ago);
  EXPECT_NE(read_file(wrong), "");
}

TEST_F(Planting, AnUnknownFileIsRefused) {
  EXPECT_THAT([&] { plant({in_runtime("x", "a", "BUG")}, kRoot, folder_); },
              ThrowsMessage<std::runtime_error>(HasSubstr("x: there is no runtime/file")));
}

// Stands in for refrace. The search of a fault, or of a twin in `needs`, finds a leak if it is
// allowed that many executions.
struct FakeRefrace {
  Result operator()(const Trial& trial) const {
    const auto limit = std::ranges::find(trial.options, "--executions");
    if (limit == trial.options.end()) return replay;
    if (std::ranges::count(trial.options, "found.ops") != 0) return reproducer_search;
    const std::uint64_t allowed = std::stoull(*std::next(limit));
    const auto needed = needs.find(trial.target);
    if (needed != needs.end() && needed->second <= allowed) return kLeaked;
    return {.verdict = Verdict::Clean, .executions = allowed};
  }

  std::map<std::string, std::uint64_t> needs;
  Result replay = kClean;
  Result reproducer_search = kClean;
};

const Method kAsInTests{.seeds = 1, .bounded = true};

bool passes(const Fault& fault, const FakeRefrace& refrace) {
  return measure({fault}, kAsInTests, "corpus", refrace).front().passed();
}

TEST(Bounds, ASearchThatHasBecomeMuchSlowerFails) {
  EXPECT_TRUE(passes(leaking_adapter(500), {{{"lost", 10'000}}}));
  EXPECT_FALSE(passes(leaking_adapter(500), {{{"lost", 10'001}}}));
  EXPECT_TRUE(passes(leaking_adapter(3), {{{"lost", 2500}}}));
  EXPECT_FALSE(passes(leaking_adapter(3), {{{"lost", 2501}}}));
}

TEST(Bounds, ATwinIsSearchedAtLeastAsFarAsItsFault) {
  EXPECT_FALSE(passes(leaking_adapter(3), {{{"lost", 1}, {"lost-twin", 10'000}}}));
  EXPECT_FALSE(passes(leaking_adapter(3000), {{{"lost", 1}, {"lost-twin", 60'000}}}));
}

TEST(Bounds, ASharedTwinIsSearchedOnceToTheGreatestBound) {
  const std::vector faults = {in_runtime("x", "", "", 10), in_runtime("y", "", "", 2000)};
  int twin_searches = 0;
  const std::vector<Row> rows = measure(faults, kAsInTests, "corpus", [&](const Trial& trial) {
    twin_searches += trial.target == "rc-twin" ? 1 : 0;
    return FakeRefrace{}(trial);
  });
  EXPECT_EQ(twin_searches, 1);
  for (const Row& row : rows) EXPECT_EQ(row.twin.executions, 40'000U);
}

TEST(CrossChecks, AReproducerMustBeCleanOnTheTwin) {
  const auto passes_with = [](const Result& replay, const Result& search) {
    return passes(leaking_adapter(), {{{"lost", 1}}, replay, search});
  };
  EXPECT_TRUE(passes_with(kClean, kClean));
  EXPECT_TRUE(passes_with(kDiverged, kClean));
  EXPECT_FALSE(passes_with(kLeaked, kClean));
  EXPECT_FALSE(passes_with(Result{}, kClean));
  EXPECT_FALSE(passes_with(kClean, kLeaked));
  EXPECT_FALSE(passes_with(kDiverged, kLeaked));
  EXPECT_FALSE(passes_with(kDiverged, Result{}));
}

TEST(CrossChecks, OneThreadNeedsNoSearchUnlessItsReplayDiverged) {
  Result alone = kLeaked;
  alone.threads = 1;
  const auto cross_check = [&](const Result& replay) {
    const auto run = [&](const Trial& trial) {
      return trial.target == "lost" ? alone : FakeRefrace{{}, replay, kLeaked}(trial);
    };
    return measure({leaking_adapter()}, kAsInTests, "corpus", run).at(0).cross_checks.at(0);
  };
  EXPECT_TRUE(cross_check(kClean).clean());
  EXPECT_FALSE(cross_check(kDiverged).clean());
}

TEST(Results, AVerdictNeedsOutputAndStatusToAgree) {
  const std::string clean = R"({"executions": 5, "findings": []})";
  const std::string leak = R"({"executions": 5, "findings":
      [{"kind": "leak", "ops": 3, "threads": 2, "found_after_seconds": 0.5,
        "reproducer": "leak.ops"}]})";
  EXPECT_EQ(describe(parse_result({0, clean, ""})), "clean for 5 executions");
  EXPECT_EQ(describe(parse_result({1, leak, ""})),
            "leak after 0.50 s and 5 executions, 3 operations");
  EXPECT_EQ(parse_result({1, leak, ""}).reproducer, "leak.ops");
  EXPECT_EQ(parse_result({3, "", "a.ops: the replay diverged: it"}).verdict, Verdict::Diverged);
  EXPECT_EQ(parse_result({3, clean, ""}).verdict, Verdict::None);
  EXPECT_EQ(parse_result({0, leak, ""}).verdict, Verdict::None);
  EXPECT_EQ(parse_result({2, "", ""}).verdict, Verdict::None);
  EXPECT_EQ(parse_result({0, R"({"executions": 0, "findings": []})", ""}).verdict, Verdict::None);
}

TEST(Results, ARowPassesOnlyWithExpectedKindsAndACleanTwin) {
  const Fault fault = leaking_adapter();
  EXPECT_TRUE((Row{fault, {kLeaked}, kClean, {}, {}}).passed());
  EXPECT_FALSE((Row{fault, {kLeaked, kClean}, kClean, {}, {}}).passed());
  EXPECT_FALSE((Row{fault, {found("crash", 1, 1, 1)}, kClean, {}, {}}).passed());
  EXPECT_FALSE((Row{fault, {kLeaked}, kLeaked, {}, {}}).passed());
  EXPECT_FALSE((Row{fault, {kLeaked}, Result{}, {}, {}}).passed());
}

TEST(Table, AMissCountsAsTheSlowestRun) {
  const Row row{leaking_adapter(),
                {found("leak", 1, 100, 3), kClean, found("crash", 2, 300, 5)},
                kClean,
                {{kClean, kClean}, {kDiverged, kClean}},
                {kClean, found("leak", 4, 1, 1)}};
  const std::string table = markdown_table({row});
  EXPECT_EQ(table.substr(table.find("| `")),
            "| `lost` | C7 | control block | 2/3 | crash (unexpected), leak | 2.00 | - | 300 | 4 "
            "| clean | missed | 4.00 |\n\n"
            "Found with every seed: 0 of 1 faults (2 of 3 runs).\n"
            "Medians over all runs: 2.00 s, 300 executions, 4 operations.\n"
            "Clean twins: 1 of 1. Reproducers clean on the twin: 2 of 2 (1 replays diverged).\n"
            "Plain stress found 0, and check without coverage 1.\n");
}

TEST(Table, ShowsAReproducerThatFailsOnTheTwin) {
  const std::string table =
      markdown_table({{leaking_adapter(), {kLeaked}, kClean, {{kLeaked, kClean}}, {}}});
  EXPECT_THAT(table, HasSubstr("| **fails a reproducer** |"));
  EXPECT_THAT(table, HasSubstr("Reproducers clean on the twin: 0 of 1"));
}

}  // namespace
}  // namespace refrace::score
