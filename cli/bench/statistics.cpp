#include "cli/bench/statistics.hpp"

#include <cmath>

namespace refrace::bench {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

std::optional<double> median(const Times& times) {
  std::vector<double> values;
  for (const auto& [round, time] : times) values.push_back(time);
  return values.empty() ? std::nullopt : std::optional(median(values));
}

std::optional<Interval> median_interval(std::vector<double> values) {
  constexpr double kRiskAtEachEnd = 0.005;
  std::ranges::sort(values);
  const std::size_t count = values.size();
  // The number of values below the true median is binomial.
  double exactly = std::pow(0.5, count);
  double at_most = exactly;
  std::optional<Interval> interval;
  for (std::size_t below = 0; at_most <= kRiskAtEachEnd; ++below) {
    interval = {values[below], values[count - 1 - below]};
    exactly *= static_cast<double>(count - below) / static_cast<double>(below + 1);
    at_most += exactly;
  }
  return interval;
}

}  // namespace refrace::bench
