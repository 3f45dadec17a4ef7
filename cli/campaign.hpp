// One search of one target: starts the workers, shares the budget out, and follows up what they
// find.
#pragma once

#include "cli/options.hpp"
#include "cli/subject.hpp"
#include "report/summary.hpp"

namespace refrace {

struct Plan {
  Orders orders;  // the job; its seed, budget and exclusions come from the options
  std::vector<std::string> programs;  // for given_programs()
  bool keep_going = false;
};

// Each finding comes back shrunk and saved.
Summary search(Subject& subject, const SearchOptions& options, const Plan& plan);

// Prints the summary and the findings as the options ask, and returns the exit status.
int conclude(const Summary& summary, const SearchOptions& options);

}  // namespace refrace
