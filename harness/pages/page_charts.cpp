#include <algorithm>
#include <span>

#include "pages/chart.hpp"
#include "pages/page_parts.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

// Numbers names in the order of their first appearance.
class Numbering {
 public:
  std::size_t operator()(const std::string& name) {
    const std::size_t number = std::ranges::find(names_, name) - names_.begin();
    if (number == names_.size()) names_.push_back(name);
    return number;
  }

 private:
  std::vector<std::string> names_;
};

struct Measure {
  std::string_view name;
  std::optional<double> (*of)(const BenchMeasurement&);
};

constexpr Measure kMeasures[] = {
    {"instructions", [](const BenchMeasurement& cost) { return std::optional(cost.instructions); }},
    {"atomics", [](const BenchMeasurement& cost) { return std::optional(cost.atomics); }},
    {"allocations", [](const BenchMeasurement& cost) { return std::optional(cost.allocations); }},
    {"nanoseconds", [](const BenchMeasurement& cost) { return cost.nanoseconds; }}};

// One for each operation, with a line for each target. Nights are evenly spaced.
std::vector<Chart> charts_of(std::span<const BenchNight> nights, const Measure& measure,
                             Numbering& targets) {
  std::vector<Chart> charts;
  Numbering operations;
  for (std::size_t night = 0; night < nights.size(); ++night) {
    for (const BenchMeasurement& cost : nights[night].measurements) {
      const std::optional<double> value = measure.of(cost);
      if (!value) continue;
      const std::size_t index = operations(cost.operation);
      if (index == charts.size()) {
        charts.push_back({.title = cost.operation,
                          .last_x = static_cast<double>(nights.size() - 1),
                          .first_label = print_day(nights.front().mark.time),
                          .last_label = print_day(nights.back().mark.time)});
      }
      std::vector<Chart::Line>& lines = charts[index].lines;
      auto line = std::ranges::find(lines, cost.target, &Chart::Line::name);
      if (line == lines.end()) line = lines.insert(line, {cost.target, targets(cost.target), {}});
      line->points.push_back(
          {static_cast<double>(night), *value, print_day(nights[night].mark.time)});
    }
  }
  return charts;
}

}  // namespace

void add_coverage_charts(Element parent, const CampaignSummary& summary) {
  Element grid = parent.add("div", "charts");
  Numbering profiles;
  for (const TargetSummary& target : summary.targets) {
    Chart chart{.title = target.name, .first_label = "0"};
    for (const auto& [profile, points] : target.coverage) {
      if (points.empty()) continue;
      Chart::Line& line = chart.lines.emplace_back(profile, profiles(profile));
      for (const auto& [time, seconds, features] : points) {
        line.points.push_back({seconds, static_cast<double>(features), print_minute(time)});
        chart.last_x = std::max(chart.last_x, seconds);
      }
    }
    chart.last_label = print_duration(chart.last_x);
    if (!chart.lines.empty()) add_chart(grid, chart);
  }
}

void add_benchmark_charts(Element parent, const CampaignSummary& summary) {
  constexpr std::size_t kMostNights = 90;
  const auto nights =
      std::span(summary.benchmarks).last(std::min(summary.benchmarks.size(), kMostNights));
  Numbering targets;
  for (const Measure& measure : kMeasures) {
    std::vector<Chart> charts = charts_of(nights, measure, targets);
    if (charts.empty()) continue;
    bool open = &measure == kMeasures;
    for (const TrackedRegression& tracked : summary.regressions) {
      const BenchChange& regression = tracked.changes.front();
      const auto chart = std::ranges::find(charts, regression.operation, &Chart::title);
      if (regression.measure != measure.name || chart == charts.end()) continue;
      chart->warning = "regressed";
      open = true;
    }
    Element details = parent.add("details", "measure");
    if (open) details.set("open", "");
    details.add("summary").text(measure.name).text(" for each operation");
    Element grid = details.add("div", "charts");
    for (const Chart& chart : charts) add_chart(grid, chart);
  }
}

}  // namespace refrace
