// A reproducer of an earlier format counts other steps, so its schedule is only a guide.
#pragma once

#include <optional>

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

bool is_older_reproducer(const OpsFile& file);

// Follows the schedule and, unless that gives the file's finding, searches the program for it. The
// finding's note then says so. A finding of another kind is the last resort.
std::optional<Finding> replay_or_search(BuiltTarget& built, const OpsFile& file, Profile profile);

}  // namespace refrace
