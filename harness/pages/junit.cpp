#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "pages/markup.hpp"
#include "pages/renderers.hpp"
#include "report/text_report.hpp"
#include "text/layout.hpp"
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
  // For telling namesakes apart.
  std::string id = {};
  std::int64_t origin = 0;
};

using TestCases = std::vector<TestCase>;

TestCase case_of(const TrackedFinding& finding) {
  TestCase one{.name = print_name(finding),
               .details = spell_lines(finding.spell),
               .id = finding.id,
               .origin = finding.first_seen};
  if (finding.fails()) {
    one.result = Result::Failure;
    one.type = finding.view.kind;
    one.message = fmt::format("{}: {}", label_of(finding), finding.view.cause);
    one.details += "\n" + print_view(finding.view, finding.target, finding.reproducer);
  } else if (finding.accepted && finding.standing != Standing::Fixed) {
    one.result = Result::Skipped;
    one.message = "accepted: " + *finding.accepted;
  }
  return one;
}

TestCase case_of(const TrackedRegression& regression) {
  const BenchChange& lead = regression.changes.front();
  return {.name = fmt::format("benchmark {}: {}", lead.operation, lead.measure),
          .result = regression.fails() ? Result::Failure : Result::Passed,
          .type = "regression",
          .message =
              fmt::format("{}: {}", name_of(regression.standing), print_title(regression.changes)),
          .details = spell_lines(regression.spell) + "\nAgainst the baseline\n" +
                     change_lines(regression.changes),
          .id = regression.id,
          .origin = regression.spell.first_bad.night};
}

TestCase gate_case(const CampaignSummary& summary, const TargetSummary& target) {
  TestCase one{.name = "benchmarks"};
  if (target.gate == Gate::NewBaseline) one.details = "Tonight's counts are the new baseline.\n";
  for (const BenchGain& gain : summary.gains) {
    if (gain.target == target.name) one.details += "Gains\n" + change_lines(gain.changes);
  }
  return one;
}

// CI services keep a history by a case's name. So the oldest of several namesakes keeps it as it
// was, and the others add their ids.
void tell_namesakes_apart(TestCases& cases) {
  std::vector<TestCase*> by_age;
  for (TestCase& one : cases) by_age.push_back(&one);
  std::ranges::sort(by_age, {}, [](const TestCase* one) {
    return std::tuple(one->origin, std::string_view(one->id), one);
  });
  std::set<std::string> taken;
  for (TestCase* one : by_age) {
    if (taken.contains(printable(one->name)) && !one->id.empty()) one->name += " [" + one->id + "]";
    const std::string stem = one->name;
    for (int number = 2; !taken.insert(printable(one->name)).second; ++number) {
      one->name = fmt::format("{} [{}]", stem, number);
    }
  }
}

std::map<std::string, TestCases> cases_by_suite(const CampaignSummary& summary) {
  std::map<std::string, TestCases> suites;
  for (const TargetSummary& target : summary.targets) {
    TestCases& cases = suites[target.name];
    if (target.problem.empty()) cases.push_back({.name = "search", .seconds = target.seconds});
    // A gate that fails has the cases of its regressions instead.
    if (target.gate != Gate::NotRun && !has_regressed(target, summary)) {
      cases.push_back(gate_case(summary, target));
    }
  }
  for (const auto& [target, cause] : problems_of(summary)) {
    const std::string headline = cause.substr(0, cause.find('\n'));
    suites[target.empty() ? "campaign" : target].push_back(
        {target.empty() ? headline : "search", Result::Error, "no-verdict", headline, cause});
  }
  for (const TrackedFinding* finding : in_reading_order(summary)) {
    suites[finding->target].push_back(case_of(*finding));
  }
  for (const TrackedRegression* regression : regressions_in_reading_order(summary)) {
    suites[regression->target].push_back(case_of(*regression));
  }
  for (auto& [name, cases] : suites) tell_namesakes_apart(cases);
  return suites;
}

std::string count_of(const TestCases& cases, Result result) {
  return std::to_string(std::ranges::count(cases, result, &TestCase::result));
}

void set_totals(Element element, const TestCases& cases) {
  double seconds = 0;
  for (const TestCase& one : cases) seconds += one.seconds;
  element.set("tests", std::to_string(cases.size()))
      .set("failures", count_of(cases, Result::Failure))
      .set("errors", count_of(cases, Result::Error))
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
  } else if (!one.details.empty()) {
    element.add("system-out").text(one.details);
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
    // Jenkins' schema allows this on a suite, but not on the root.
    suite.set("skipped", count_of(cases, Result::Skipped));
    for (const TestCase& one : cases) add_case(suite, name, all.emplace_back(one));
  }
  set_totals(root, all);
  return markup.xml();
}

}  // namespace refrace
