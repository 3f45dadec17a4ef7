#include "cli/testing/test_search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/search.hpp"
#include "cli/testing/test_list.hpp"
#include "cli/testing/test_triage.hpp"
#include "text/numbers.hpp"

namespace refrace {

Summary search_test(BuiltTarget& built, SearchOptions options, const ProbedTest& test,
                    const TestsPlan& wanted) {
  SearchPlan plan{.programs = {print_ops(test.file)},
                  .label = test.file.test == kWholeProgram ? built.name() : test.file.test,
                  .keep_going = wanted.keep_going,
                  .saves_reproducers = false,
                  .patience = kPatienceWithTests};
  plan.request.job.assign("test");
  plan.request.fresh_processes = test.needs_fresh_processes;
  plan.request.complete = wanted.complete;
  plan.request.liberties = options.liberties;
  bool met_what_was_left = false;
  plan.examine = [&](BuiltTarget&, const Worker& worker) {
    std::optional<Finding> found = examine(worker);
    if (found && wanted.on_failure) wanted.on_failure();
    return found;
  };
  plan.confirm = [&](BuiltTarget&, Finding found) {
    if (wanted.is_known && wanted.is_known(found)) return found;
    Finding finding = confirm_and_shrink_test(built, std::move(found), plan.request);
    met_what_was_left = !finding.confirmed && (!plan.request.fresh_processes || options.jobs > 1);
    if (met_what_was_left) throw NoVerdict("");
    return finding;
  };
  Summary summary = search(built, options, plan);
  if (!met_what_was_left) return summary;
  // It failed by what an earlier execution had left in the process, or by what another worker did
  // to its files.
  plan.request.fresh_processes = true;
  options.jobs = 1;
  if (options.seconds)
    options.seconds = std::max(*options.seconds - summary.seconds, *options.seconds / 2);
  Summary alone = search(built, options, plan);
  summary.no_verdict = std::exchange(alone.no_verdict, {});
  summary.completeness.reset();
  summary.add(std::move(alone));
  summary.note(plan.label +
               " had a failure that no fresh process repeated. From then on each execution had a "
               "process of its own, and ran alone");
  return summary;
}

std::string why_no_verdict(const TestResult& result, const SearchOptions& options) {
  if (!result.no_verdict.empty()) return result.no_verdict;
  if (2 * result.excused > result.executions) {
    return "most executions failed after a timeout of a second or more had fired early, which is "
           "no finding. Its threads may work or spin for as long as such a timeout lasts";
  }
  const bool all_ran = options.executions != 0 && !options.seconds;
  if (result.executions >= kFewestOfTest || all_ran) return "";
  return fmt::format("only {} ran, and a verdict takes {}. Give the search more `--time`",
                     counted(result.executions, "execution"), kFewestOfTest);
}

namespace {

constexpr double kLeastSeconds = 0.05;

class Tests {
 public:
  Tests(BuiltTarget& built, const SearchOptions& options, const TestsPlan& plan)
      : built_(built), options_(options), plan_(plan) {
    summary_.target = built.name();
    summary_.seed = options.seed;
  }

  Summary run() && {
    for (const std::string& name : list_tests(built_, plan_.filter)) {
      summary_.tests.push_back({.name = name});
    }
    std::vector<Pending> to_search;
    for (TestResult& result : summary_.tests) {
      if (interrupted()) break;
      if (std::optional<ProbedTest> test = probe(result)) to_search.push_back({*test, &result});
    }
    // A short round comes first, so that no plain bug waits behind the tests before it.
    constexpr double kFirstShare = 0.1;
    const std::optional<double> seconds = options_.time_limit();
    if (to_search.size() > 1 && !plan_.complete && options_.executions == 0 &&
        *seconds * kFirstShare > kLeastSeconds * static_cast<double>(to_search.size())) {
      search_each(to_search, *seconds * kFirstShare);
      std::erase_if(to_search, [&](const Pending& test) {
        return !test.result->no_verdict.empty() ||
               (!plan_.keep_going && !summary_.findings_of(*test.result).empty());
      });
    }
    search_each(to_search, seconds);
    for (const auto& [test, result] : to_search) judge(*result);
    return conclude();
  }

 private:
  struct Pending {
    ProbedTest test;
    TestResult* result;
  };

  // Returns it if it has more than one schedule.
  std::optional<ProbedTest> probe(TestResult& result) {
    show_progress(built_.name() + ": running " + result.name);
    try {
      ProbedTest test = probe_test(built_, result.name, options_.liberties);
      if (!test.repeats) {
        summary_.note(label_of(result) +
                      " does not repeat under one schedule, so a failure of it may not replay. It "
                      "may depend on its process's id, a file or the processor's counter");
      }
      if (test.has_threads || !test.repeats) return test;
      result = {.name = result.name,
                .executions = 1,
                .passed = !test.is_skipped,
                .skipped = test.is_skipped,
                .has_threads = false};
      summary_.add(name_of(built_.profiles().front()), {.executions = 1});
    } catch (const NoVerdict& error) {
      result.no_verdict = error.what();
    }
    return std::nullopt;
  }

  // Until the search as a whole has taken `seconds`.
  void search_each(const std::vector<Pending>& tests, std::optional<double> seconds) {
    std::uint64_t executions_left = options_.executions;
    for (std::size_t i = 0; i < tests.size() && !interrupted(); ++i) {
      const std::size_t tests_left = tests.size() - i;
      SearchOptions share = options_;
      share.seed =
          mix(options_.seed + tests[i].result->executions, fingerprint(tests[i].result->name));
      if (seconds) {
        share.seconds = std::max((*seconds - summary_.seconds) / static_cast<double>(tests_left),
                                 kLeastSeconds);
      }
      if (options_.executions != 0)
        share.executions = std::max<std::uint64_t>(executions_left / tests_left, 1);
      Summary stage = search_test(built_, share, tests[i].test, plan_);
      executions_left -= std::min(executions_left, stage.statistics.executions);
      add(std::move(stage), *tests[i].result);
    }
  }

  void add(Summary stage, TestResult& result) {
    result.executions += stage.statistics.executions;
    result.excused += stage.statistics.excused;
    result.seconds += stage.seconds;
    result.no_verdict = std::exchange(stage.no_verdict, {});
    // Not by Summary::add(), which would take one bug in two tests for one finding.
    for (Finding& finding : std::exchange(stage.findings, {})) {
      const auto is_same = [&](const Finding* known) {
        return signature(*known) == signature(finding);
      };
      if (std::ranges::any_of(summary_.findings_of(result), is_same)) continue;
      finding.found_after_seconds += summary_.seconds;
      finding.found_after_executions += summary_.statistics.executions;
      summary_.findings.push_back(std::move(finding));
    }
    std::erase_if(stage.accepted, [&](const AcceptedFinding& met) {
      return std::ranges::any_of(summary_.accepted, [&](const AcceptedFinding& known) {
        return known.finding.observed.file.test == result.name &&
               signature(known.finding) == signature(met.finding);
      });
    });
    summary_.add(std::move(stage));
  }

  void judge(TestResult& result) const {
    if (!result.no_verdict.empty() || !summary_.findings_of(result).empty() || interrupted())
      return;
    if (!plan_.complete) result.no_verdict = why_no_verdict(result, options_);
    result.passed = result.no_verdict.empty();
  }

  std::string label_of(const TestResult& result) const {
    return result.name == kWholeProgram ? built_.name() : result.name;
  }

  // A test with no thread has had no search, nor has one whose first run gave no verdict.
  void conclude_completeness() {
    if (!summary_.completeness) summary_.completeness.emplace();
    if (!summary_.no_verdict.empty())
      summary_.completeness->add({.why_not = "there is no verdict"});
    if (summary_.interrupted) summary_.completeness->add({.why_not = "it was interrupted"});
  }

  Summary conclude() {
    summary_.interrupted = interrupted();
    summary_.liberties = options_.liberties;
    for (const TestResult& result : summary_.tests) {
      if (summary_.no_verdict.empty() && !result.no_verdict.empty()) {
        summary_.no_verdict = label_of(result) + ": " + result.no_verdict;
      }
    }
    if (std::ranges::all_of(summary_.tests, &TestResult::skipped)) {
      summary_.no_verdict = "every test was skipped, so nothing was checked";
    } else if (std::ranges::none_of(summary_.tests, &TestResult::has_threads)) {
      summary_.note("no test started a thread, so each had only one schedule");
    }
    if (plan_.complete) conclude_completeness();
    note_unmatched_entries(summary_, options_.accepted);
    if (!plan_.saves_reproducers) return std::move(summary_);
    for (Finding& finding : summary_.findings) save_reproducer(finding, built_, options_.out);
    for (AcceptedFinding& known : summary_.accepted) {
      save_reproducer(known.finding, built_, options_.out);
    }
    return std::move(summary_);
  }

  BuiltTarget& built_;
  const SearchOptions& options_;
  const TestsPlan& plan_;
  Summary summary_;
};

}  // namespace

Summary search_tests(BuiltTarget& built, const SearchOptions& options, const TestsPlan& plan) {
  return Tests(built, options, plan).run();
}

}  // namespace refrace
