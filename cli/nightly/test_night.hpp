// A test's files during a night: built, with their cases, their findings and their record.
#pragma once

#include <functional>
#include <memory>

#include "cli/nightly/budget.hpp"
#include "cli/nightly/test_tracker.hpp"
#include "cli/testing/test_list.hpp"
#include "cli/testing/test_search.hpp"

namespace refrace {

class TestNight {
 public:
  // `record` has its name, and must outlive it.
  TestNight(std::unique_ptr<BuiltTarget> built, const Outset& outset, TargetRecord& record,
            SearchOptions options);

  // All of its night. Returns what it left of the budget. Throws CannotSave, and Interrupted.
  Budget run(const Budget& budget, const std::function<void()>& checkpoint);

 private:
  struct Tally {
    std::uint64_t executions = 0;
    std::uint64_t failures = 0;  // among those
  };
  struct Case {
    TestResult result;
    ProbedTest probed = {};
    bool has_schedules = true;  // more than one
    std::uint64_t failures = 0;

    bool can_be_searched() const { return has_schedules && result.no_verdict.empty(); }
    bool is_worth_more() const;
  };

  void list_cases();
  void begin(Case& one);
  Budget share_out(const Budget& budget, const std::function<void()>& checkpoint);
  Tally take_turn(Case& one, const Budget& budget, Liberties liberties);
  void conclude(Case& one);
  bool search_again(Case& one);
  void add_note(const std::string& note);
  void report_problems();

  std::unique_ptr<BuiltTarget> built_;
  TargetRecord& record_;
  SearchOptions options_;
  std::vector<std::string> earlier_tests_;  // of the last night that had any
  TestTracker tracker_;
  std::vector<Case> cases_;
  bool holds_only_for_x86_ = false;
};

}  // namespace refrace
