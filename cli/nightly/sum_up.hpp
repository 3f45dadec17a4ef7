// From what a folder holds to what its reports say.
#pragma once

#include "cli/nightly/records.hpp"

namespace refrace {

// Of the current runs, and of every finding that still stands. The result does not depend on the
// order of `runs` or `cases`.
Digest sum_up(const Folder& folder, std::vector<Run> runs, const std::vector<Case>& cases);

// Adds a note for each shard that the current runs lack.
void note_missing_shards(Digest& digest, const std::vector<Run>& runs);

}  // namespace refrace
