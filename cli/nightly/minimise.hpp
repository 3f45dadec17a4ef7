// Cuts each corpus down with libFuzzer's merge: from the shortest program to the longest, one stays
// if it reaches a feature that none before it did, in either profile.
//
// The merge has an inner step, which runs files and lists their features, and an outer one that
// restarts it through a shell. We are the outer one. That way a hang is noticed, and a crash is a
// finding, where libFuzzer would pass over it and exit 0.
#pragma once

#include "cli/nightly/budget.hpp"
#include "cli/nightly/night_target.hpp"
#include "cli/search/options.hpp"

namespace refrace {

// An entry also stays if it fails, if it cannot be run tonight, or if time runs out before its
// turn.
void minimise_corpora(const NightTargets& night_targets, const Folder& folder,
                      const SearchOptions& options, const Budget& budget);

}  // namespace refrace
