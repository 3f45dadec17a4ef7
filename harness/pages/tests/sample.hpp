// Summaries for the renderers' tests.
#pragma once

#include <string>

#include "pages/campaign_summary.hpp"

namespace refrace::test {

// Twelve nights, with a finding of each standing, an accepted one, a problem, regressions and
// a gain.
CampaignSummary busy_summary();
// The busy one with 120 nights of 25 operations on 5 targets.
CampaignSummary long_summary();
// One that passes.
CampaignSummary quiet_summary();
// The busy one with `text` in every place that takes any.
CampaignSummary summary_saying(const std::string& text);

// Markup of every format, control characters, and bytes that are not UTF-8.
std::string hostile_text();
// What a reader must see of it.
std::string hostile_text_as_shown();

}  // namespace refrace::test
