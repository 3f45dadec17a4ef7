// The main stage of a night: all targets in all their profiles, by turns.
#pragma once

#include "cli/nightly/budget.hpp"
#include "cli/nightly/night_target.hpp"
#include "cli/search/options.hpp"

namespace refrace {

// However small the budget, each target has a turn in each profile. Calls `checkpoint` now and
// then.
void fuzz_by_turns(const NightTargets& night_targets, const Folder& folder,
                   const SearchOptions& options, const Budget& budget,
                   const std::function<void()>& checkpoint);

}  // namespace refrace
