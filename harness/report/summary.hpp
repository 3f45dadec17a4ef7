// What a search covered and found, for a person or as JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/record.hpp"
#include "report/completeness.hpp"
#include "report/finding.hpp"

namespace refrace {

// Two targets on the same programs.
struct Comparison {
  struct Side {
    std::string target;
    std::uint64_t executions = 0;
    std::uint64_t operations = 0;
    double seconds = 0;
  };
  std::uint64_t sequential_programs = 0;
  std::uint64_t equal_results = 0;
  std::array<Side, 2> sides;  // on the concurrent programs
};

// A finding that the user knows of, and that does not fail the run.
struct AcceptedFinding {
  Finding finding;
  std::string reason;
};

struct TestResult {
  std::string name;
  std::uint64_t executions = 0;
  std::uint64_t excused = 0;  // see Statistics
  double seconds = 0;
  bool passed = false;
  bool skipped = false;
  bool has_threads = true;
  std::string no_verdict;  // why not, if it has none
};

struct Summary {
  std::string target;
  std::uint64_t seed = 0;
  double seconds = 0;
  bool interrupted = false;
  std::vector<std::string> capabilities;
  std::vector<std::string> notes;  // what was not checked, or not as usual
  std::map<std::string, std::uint64_t> executions_by_profile;
  Statistics statistics;
  std::uint64_t blind_executions = 0;  // entered code that may synchronise unseen
  std::string x86_place;               // of some code that was judged by the rules of x86
  Liberties liberties;
  bool generated_programs = false;
  std::uint32_t free_threads = 0;  // under stress
  std::optional<Comparison> comparison;
  std::optional<Completeness> completeness;  // of a search that was to see everything
  std::vector<TestResult> tests;             // of `refrace test`
  std::vector<Finding> findings;
  std::vector<AcceptedFinding> accepted;
  std::string no_verdict;  // why not, if there is none

  void add(const std::string& profile, const Statistics& more);
  // The figures, notes and findings of a later stage of the same search.
  void add(Summary stage);
  // Unless it is there already.
  void note(const std::string& text);
  std::uint64_t operations() const;
  std::vector<const Finding*> findings_of(const TestResult& test) const;

 private:
  void add(const Statistics& more);
};

// A sentence for each reason why some executions were checked only in part.
std::vector<std::string> print_unchecked(const Summary& summary);
// The summary's own, and those that follow from its figures.
std::vector<std::string> all_notes(const Summary& summary);
// What no execution of this search could have shown. docs/clean-run.md explains each.
std::vector<std::string> limits_of(const Summary& summary);
// The rows on what was not checked, whose labels take so many columns.
std::string print_caveats(const Summary& summary, std::size_t label_width);
// Leaves out the findings themselves.
std::string print_summary(const Summary& summary);
std::string summary_json(const Summary& summary);

}  // namespace refrace
