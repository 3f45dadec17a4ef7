// The files of `refrace report`. Each depends on the summary alone, and is valid UTF-8 in which the
// summary's text stays text.
#pragma once

#include <string>

#include "pages/campaign_summary.hpp"

namespace refrace {

// index.html: one page that needs no other file and no network.
std::string render_html(const CampaignSummary& summary);
// junit.xml: a suite for each target, with cases for its search, gate, findings and regressions.
std::string render_junit(const CampaignSummary& summary);
// summary.json
std::string render_json(const CampaignSummary& summary);
// summary.md: for a CI job's page, and under the 1 MiB that GitHub allows there.
std::string render_markdown(const CampaignSummary& summary);

}  // namespace refrace
