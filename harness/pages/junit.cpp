#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "pages/markup.hpp"
#include "pages/renderers.hpp"
#include "report/text_report.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

enum class Result : std::uint8_t { Passed, Failure, Error, Skipped };

struct TestCase {
  std::string name;
  Result result = Result::Passed;
  std::string type;
  std::string message;
  std::string details;
  double seconds = 0;
};

using TestCases = std::vector<TestCase>;

// Its name must not change from night to night: CI services keep a history by it.
TestCase case_of(const TrackedFinding& finding) {
  if (finding.standing == Standing::Fixed) return {.name = finding.signature};
  if (finding.accepted) {
    return {.name = finding.signature,
            .result = Result::Skipped,
            .message = "accepted: " + *finding.accepted};
  }
  return {finding.signature, Result::Failure, finding.view.kind,
          fmt::format("{}: {}", label_of(finding), finding.view.cause),
          print_view(finding.view, finding.target, finding.reproducer)};
}

std::map<std::string, TestCases> cases_by_suite(const CampaignSummary& summary) {
  std::map<std::string, TestCases> suites;
  for (const TargetSummary& target : summary.targets) {
    if (!target.problem.empty()) continue;
    suites[target.name].push_back({.name = "search", .seconds = target.seconds});
  }
  for (const auto& [target, cause] : problems_of(summary)) {
    const std::string headline = cause.substr(0, cause.find('\n'));
    suites[target.empty() ? "campaign" : target].push_back(
        {target.empty() ? headline : "search", Result::Error, "no-verdict", headline, cause});
  }
  for (const TrackedFinding* finding : in_reading_order(summary)) {
    suites[finding->target].push_back(case_of(*finding));
  }
  for (const TrackedRegression& tracked : summary.regressions) {
    const BenchChange& regression = tracked.changes.front();
    suites[regression.target].push_back(
        {fmt::format("benchmark {}: {}", regression.operation, regression.measure), Result::Failure,
         "regression", print_change(regression), ""});
  }
  return suites;
}

void set_totals(Element element, const TestCases& cases) {
  const auto count = [&](Result result) {
    return std::to_string(std::ranges::count(cases, result, &TestCase::result));
  };
  double seconds = 0;
  for (const TestCase& one : cases) seconds += one.seconds;
  element.set("tests", std::to_string(cases.size()))
      .set("failures", count(Result::Failure))
      .set("errors", count(Result::Error))
      .set("skipped", count(Result::Skipped))
      .set("time", seconds);
}

void add_case(Element suite, const std::string& suite_name, const TestCase& one) {
  Element element = suite.add("testcase")
                        .set("classname", suite_name)
                        .set("name", one.name)
                        .set("time", one.seconds);
  if (one.result == Result::Skipped) {
    element.add("skipped").set("message", one.message);
  } else if (one.result != Result::Passed) {
    element.add(one.result == Result::Failure ? "failure" : "error")
        .set("type", one.type)
        .set("message", one.message)
        .text(one.details);
  }
}

}  // namespace

std::string render_junit(const CampaignSummary& summary) {
  Markup markup;
  Element root = markup.root().add("testsuites").set("name", "refrace");
  TestCases all;
  for (const auto& [name, cases] : cases_by_suite(summary)) {
    Element suite = root.add("testsuite").set("name", name);
    set_totals(suite.set("timestamp", print_instant(summary.time)), cases);
    for (const TestCase& one : cases) add_case(suite, name, all.emplace_back(one));
  }
  set_totals(root, all);
  return markup.xml();
}

}  // namespace refrace
