// From a failure on free-running threads, which nothing can replay, to one under the scheduler.
#pragma once

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

class StressTriage {
 public:
  StressTriage(const OpSet& excluded, Liberties liberties)
      : excluded_(excluded), liberties_(liberties) {}

  // The finding that ended the worker's job, with the stacks of a hang. Nothing if none did, or if
  // it was a suspicion of a leak that the scheduler does not bear out.
  std::optional<Finding> examine(BuiltTarget& built, const Worker& worker);
  // For the last finding of examine(). It comes back shrunk and replayable, or else as it was, with
  // its history, marked unconfirmed unless it is a hang that free threads repeat.
  Finding confirm(BuiltTarget& built, Finding found) const;

 private:
  bool is_ordered_race(BuiltTarget& built, Finding found, const Worker& worker) const;
  std::vector<Program> ladder(const BuiltTarget& built, const Program& failed) const;
  std::optional<Finding> reproduce(BuiltTarget& built, const Finding& found) const;

  OpSet excluded_;
  Liberties liberties_;
  Program pattern_;
  std::size_t hung_stacks_ = 0;
};

}  // namespace refrace
