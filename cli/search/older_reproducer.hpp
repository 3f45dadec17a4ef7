// A reproducer of an earlier format counts other steps, so its schedule is only a guide.
#pragma once

#include <optional>

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

bool is_older_reproducer(const OpsFile& file);

// Follows the schedule, and drops a false alarm. If that does not give an older reproducer's
// finding, it searches the program, and the finding's note says so. A finding of another kind is
// the last resort.
std::optional<Finding> replay_stored(BuiltTarget& built, const OpsFile& file, Profile profile);

}  // namespace refrace
