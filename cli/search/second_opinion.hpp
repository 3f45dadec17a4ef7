// Settles the findings that a job could not be sure of. ThreadSanitizer knows neither fences nor
// assembly exactly, and a job with little room cannot tell a large cache from a leak.
#pragma once

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// For a finding under the scheduler, with its source lines. True for a race of the `race` profile
// that our check sees to be ordered; the target then remembers its signature. True too for a leak
// that stops growing once it has the full room.
bool is_false_alarm(BuiltTarget& built, const Finding& finding);

}  // namespace refrace
