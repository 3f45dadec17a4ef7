// One search of one target: starts the workers, shares the budget out, and follows up what they
// find.
#pragma once

#include <functional>

#include "cli/search/options.hpp"
#include "cli/workers/built_target.hpp"
#include "cli/workers/examine.hpp"
#include "report/summary.hpp"

namespace refrace {

struct SearchPlan {
  JobRequest request;  // the job; its seed, budget and exclusions come from the options
  std::vector<std::string> programs;   // for given_programs()
  std::string label = {};              // in the line of progress, if not the target's name
  std::vector<Profile> profiles = {};  // if not the target's own
  bool keep_going = false;
  bool saves_reproducers = true;
  // With fewer jobs than profiles, workers take turns. Turns are counted in executions, not time,
  // so that one seed gives one result.
  std::uint64_t executions_per_turn = 1000;
  Patience patience;
  // A job that does not run under the scheduler has its own steps from its end to a small finding.
  std::function<std::optional<Finding>(BuiltTarget&, const Worker&)> examine;
  std::function<Finding(BuiltTarget&, Finding)> confirm;
  std::function<void(const Worker&)> at_end = {};  // sees each worker once the search is over
  // For the line of progress, in place of the rate. It is given the seconds so far.
  std::function<std::string(std::span<Worker* const>, double)> progress = {};
};

inline constexpr std::uint32_t kDefaultStressThreads = 4;
// For generated programs on free-running threads. Its `examine` and `confirm` are left to fill.
SearchPlan stress_plan(std::uint32_t threads);

// Each finding comes back shrunk and saved.
Summary search(BuiltTarget& built, const SearchOptions& options, const SearchPlan& plan);

// The same, but a long one leaves its last tenth to ThreadSanitizer.
Summary search_with_second_opinion(BuiltTarget& built, const SearchOptions& options,
                                   SearchPlan plan);
inline constexpr double kSecondOpinionShare = 0.1;
// Whether the `race` profile is one more that a search of this target can have.
bool has_second_opinion(BuiltTarget& built);

// If the search is clean: of each entry that accepted none of its findings.
void note_unmatched_entries(Summary& summary, const std::vector<KnownFinding>& entries);

// Remarks on it if there is no verdict.
int exit_status(const Summary& summary);
// Prints the summary and the findings as the options ask, and returns the exit status.
int conclude(const Summary& summary, const SearchOptions& options);
// The same without JSON, and with this text as the summary.
int conclude_in_text(const Summary& summary, const std::string& text);

}  // namespace refrace
