// From the counts that are above the baseline, night by night, to regressions with a history.
#pragma once

#include "cli/campaign/run_record.hpp"

namespace refrace {

// Those of the last night with a gate, brought up to date. What rose tonight is one more, even if
// it was too high already.
std::vector<TrackedRegression> track_regressions(const std::optional<PastNight>& last_gated,
                                                 const std::vector<BenchChange>& above_baseline,
                                                 const NightMark& tonight);

// The one that says most of the cause comes first.
std::vector<BenchChange> in_telling_order(std::vector<BenchChange> changes);

// The one in `changes` that is of the same operation and measure, or null.
const BenchChange* same_count(const std::vector<BenchChange>& changes, const BenchChange& change);

}  // namespace refrace
