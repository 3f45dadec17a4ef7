// From what a folder holds to what its reports say.
#pragma once

#include "cli/campaign/records.hpp"

namespace refrace {

// Of the current runs, and of every finding that still stands. The result does not depend on the
// order of `runs` or `finding_records`.
CampaignSummary summarise(const Folder& folder, std::vector<Run> runs,
                          const std::vector<FindingRecord>& finding_records);

// Adds a note for each shard that the current runs lack.
void note_missing_shards(CampaignSummary& summary, const std::vector<Run>& runs);

}  // namespace refrace
