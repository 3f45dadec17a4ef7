// Summaries that a few wild samples do not move.
#pragma once

#include <optional>
#include <vector>

#include "cli/bench/results.hpp"

namespace refrace::bench {

// `values` is not empty.
double median(std::vector<double> values);
std::optional<double> median(const Times& times);

// Holds the true median with 99% confidence, whatever the distribution: the sign test's interval.
// Fewer than 8 values give none.
std::optional<Interval> median_interval(std::vector<double> values);

}  // namespace refrace::bench
