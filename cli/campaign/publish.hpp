// The end of `nightly` and of `report`.
#pragma once

#include "cli/campaign/folder.hpp"
#include "pages/campaign_summary.hpp"

namespace refrace {

// Throws CannotSave.
void write_report(const CampaignSummary& summary, const Folder& folder);

// Prints the summary, writes its report, and returns the exit status.
int publish(const CampaignSummary& summary, const Folder& folder, bool json);

}  // namespace refrace
