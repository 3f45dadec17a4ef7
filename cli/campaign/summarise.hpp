// From what a folder holds to what its reports say.
#pragma once

#include "cli/campaign/records.hpp"

namespace refrace {

// Of the current runs, and of every finding that still stands. The result does not depend on the
// order of `runs` or of the findings.
CampaignSummary summarise(const Folder& folder, std::vector<Run> runs,
                          const StoredFindings& findings);

// Adds a note for each shard that the current runs lack.
void note_missing_shards(CampaignSummary& summary, const std::vector<Run>& runs);

}  // namespace refrace
