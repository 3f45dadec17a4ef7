// Finds out what a shrunk finding needs in order to fail, by replaying it with small changes.
#pragma once

#include <set>
#include <string_view>

#include "cli/campaign/cause.hpp"
#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// Uses the target's replay worker.
Cause diagnose(const Finding& finding, BuiltTarget& built);

// The entries of an adapter that the operation uses, beyond those that every adapter has.
std::set<std::string_view> capabilities_of(const OpInfo& info);

}  // namespace refrace
