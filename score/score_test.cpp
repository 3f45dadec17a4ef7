#include <gtest/gtest.h>

#include <set>

#include "cli/base/files.hpp"
#include "fault.hpp"
#include "result.hpp"
#include "table.hpp"

namespace refrace::score {
namespace {

using Verdict = Result::Verdict;

const fs::path kRoot = REFRACE_SOURCE_DIR;

Result found(const char* kind, double seconds, std::uint64_t executions, std::uint64_t ops) {
  return {Verdict::Found, executions, kind, seconds, ops};
}
const Result kClean{Verdict::Clean, 1000, "", 0, 0};
const Fault kLeak{"lost", "C7", "control block", {"leak"}, {}};

TEST(Faults, EveryReplacementAppliesExactlyOnce) {
  int replacements = 0;
  for (const Fault& fault : load_faults(kRoot)) {
    if (!fault.replacement) continue;
    ++replacements;
    const std::string text = read_file(kRoot / "runtime" / fault.replacement->file);
    EXPECT_NO_THROW(EXPECT_NE(apply(*fault.replacement, text), text)) << fault.name;
  }
  EXPECT_GE(replacements, 15);
}

TEST(Faults, AMissingOrRepeatedTextIsRefused) {
  const Replacement replacement{"target", "file", "aa", "b"};
  EXPECT_EQ(apply(replacement, "-aa-"), "-b-");
  EXPECT_THROW(apply(replacement, "-a-"), std::runtime_error);
  EXPECT_THROW(apply(replacement, "aa-aa"), std::runtime_error);
  EXPECT_THROW(apply(replacement, "aaa"), std::runtime_error);
}

TEST(Faults, TheListHasEveryAdapterAndEveryClass) {
  std::set<std::string> names;
  std::set<std::string> adapters;
  std::set<std::string> classes;
  for (const Fault& fault : load_faults(kRoot)) {
    EXPECT_TRUE(names.insert(fault.name).second) << fault.name << " is listed twice";
    if (fault.has_twin()) adapters.insert(fault.name);
    classes.insert(fault.fault_class);
  }
  std::set<std::string> files;
  for (const auto& entry : fs::directory_iterator(kRoot / "targets/faults/adapters")) {
    if (entry.path().extension() == ".cpp") files.insert(entry.path().stem());
  }
  EXPECT_EQ(adapters, files);
  for (int i = 1; i <= 14; ++i) EXPECT_TRUE(classes.contains("C" + std::to_string(i))) << i;
}

TEST(Results, AVerdictNeedsOutputAndStatusToAgree) {
  const std::string clean = R"({"executions": 5, "findings": []})";
  const std::string leak =
      R"({"executions": 5, "findings": [{"kind": "leak", "ops": 3, "found_after_seconds": 0.5}]})";
  EXPECT_EQ(describe(parse_result(0, clean)), "clean for 5 executions");
  EXPECT_EQ(describe(parse_result(1, leak)), "leak after 0.50 s and 5 executions, 3 operations");
  EXPECT_EQ(parse_result(3, clean).verdict, Verdict::None);
  EXPECT_EQ(parse_result(0, leak).verdict, Verdict::None);
  EXPECT_EQ(parse_result(2, "").verdict, Verdict::None);
  EXPECT_EQ(parse_result(0, R"({"executions": 0, "findings": []})").verdict, Verdict::None);
}

TEST(Results, ARowPassesOnlyWithExpectedKindsAndACleanTwin) {
  const Result leak = found("leak", 1, 1, 1);
  EXPECT_TRUE((Row{kLeak, {leak}, {kClean}, {}}).passed());
  EXPECT_FALSE((Row{kLeak, {leak, kClean}, {kClean}, {}}).passed());
  EXPECT_FALSE((Row{kLeak, {found("crash", 1, 1, 1)}, {kClean}, {}}).passed());
  EXPECT_FALSE((Row{kLeak, {leak}, {leak}, {}}).passed());
  EXPECT_FALSE((Row{kLeak, {leak}, {Result{}}, {}}).passed());
}

TEST(Table, AMissCountsAsTheSlowestRun) {
  const Row row{kLeak,
                {found("leak", 1, 100, 3), kClean, found("crash", 2, 300, 5)},
                {kClean},
                {kClean, found("leak", 4, 1, 1)}};
  const std::string table = markdown_table({row});
  EXPECT_EQ(table.substr(table.find("| `")),
            "| `lost` | C7 | control block | 2/3 | crash (unexpected), leak | 2.00 | - | 300 | 4 "
            "| clean | missed | 4.00 |\n\n"
            "Found with every seed: 0 of 1 faults (2 of 3 runs). Clean twins: 1 of 1.\n"
            "Medians over all runs: 2.00 s, 300 executions, 4 operations.\n"
            "Plain stress found 0, and check without coverage 1.\n");
}

}  // namespace
}  // namespace refrace::score
