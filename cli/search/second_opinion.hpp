// ThreadSanitizer knows neither fences nor assembly exactly, so our own check settles its races.
#pragma once

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// For a finding under the scheduler, with its source lines. True for a race of the `race` profile
// that our check sees to be ordered; the target then remembers its signature.
bool is_false_alarm(BuiltTarget& built, const Finding& finding);

}  // namespace refrace
