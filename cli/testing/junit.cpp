#include "cli/testing/junit.hpp"

#include <fmt/format.h>

#include "pages/markup.hpp"
#include "report/text_report.hpp"

namespace refrace {

std::string junit_of_tests(const Summary& summary) {
  Markup markup;
  Element suites = markup.root().add("testsuites");
  Element suite = suites.add("testsuite").set("name", summary.target);
  int failures = 0;
  int errors = 0;
  int skipped = 0;
  for (const TestResult& test : summary.tests) {
    const std::size_t dot = test.name.find('.');
    Element one =
        suite.add("testcase")
            .set("classname", dot == std::string::npos ? summary.target : test.name.substr(0, dot))
            .set("name", test.name.substr(dot + 1))
            .set("time", fmt::format("{:.3f}", test.seconds));
    const std::vector<const Finding*> findings = summary.findings_of(test);
    if (!findings.empty()) {
      ++failures;
      Element failure = one.add("failure")
                            .set("type", name_of(findings[0]->kind))
                            .set("message", findings[0]->cause);
      for (const Finding* finding : findings) failure.text(print_finding(*finding) + "\n");
    } else if (!test.no_verdict.empty()) {
      ++errors;
      one.add("error").set("type", "no verdict").set("message", test.no_verdict);
    } else if (!test.passed) {
      ++skipped;
      one.add("skipped").set("message", test.skipped ? "skipped by the test" : "interrupted");
    }
  }
  for (Element counts : {suites, suite}) {
    counts.set("tests", std::to_string(summary.tests.size()))
        .set("failures", std::to_string(failures))
        .set("errors", std::to_string(errors))
        .set("time", fmt::format("{:.3f}", summary.seconds));
  }
  suite.set("skipped", std::to_string(skipped));
  return markup.xml();
}

}  // namespace refrace
