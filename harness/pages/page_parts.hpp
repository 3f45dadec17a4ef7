// The larger parts of the HTML page. Their classes are those of page.html.
#pragma once

#include "pages/campaign_summary.hpp"
#include "pages/markup.hpp"

namespace refrace {

void add_finding(Element parent, const TrackedFinding& finding);
void add_coverage_charts(Element parent, const CampaignSummary& summary);
void add_benchmark_charts(Element parent, const CampaignSummary& summary);

}  // namespace refrace
