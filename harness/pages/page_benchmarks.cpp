#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "pages/chart.hpp"
#include "pages/page_parts.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

struct Measure {
  std::string_view name;
  std::optional<double> (*of)(const BenchMeasurement&);
};

constexpr Measure kMeasures[] = {
    {"instructions", [](const BenchMeasurement& cost) { return std::optional(cost.instructions); }},
    {"atomics", [](const BenchMeasurement& cost) { return std::optional(cost.atomics); }},
    {"locked", [](const BenchMeasurement& cost) { return cost.locked; }},
    {"allocations", [](const BenchMeasurement& cost) { return std::optional(cost.allocations); }},
    {"bytes", [](const BenchMeasurement& cost) { return cost.bytes; }},
    {"nanoseconds", [](const BenchMeasurement& cost) { return cost.nanoseconds; }}};

std::span<const BenchNight> charted_nights(const CampaignSummary& summary) {
  constexpr std::size_t kMostNights = 90;
  return std::span(summary.benchmarks).last(std::min(summary.benchmarks.size(), kMostNights));
}

// Nights are evenly spaced.
Axis axis_of(std::span<const BenchNight> nights) {
  Axis axis{"nights", print_day(nights.front().mark.time), print_day(nights.back().mark.time), {}};
  for (const BenchNight& night : nights) {
    axis.stops.push_back({static_cast<double>(axis.stops.size()), print_night(night.mark)});
  }
  return axis;
}

// At its first bad night, or as near to that as the line goes.
void mark_regression(Chart::Line& line, std::span<const BenchNight> nights, const Spell& spell) {
  for (std::size_t stop = 0; stop < nights.size(); ++stop) {
    if (!line.values[stop]) continue;
    line.regressed_at = stop;
    if (nights[stop].mark.night >= spell.first_bad.night) return;
  }
}

void mark_regressions(Chart& chart, const CampaignSummary& summary) {
  for (const TrackedRegression& regression : summary.regressions) {
    if (!regression.fails()) continue;
    for (const BenchChange& change : regression.changes) {
      if (change.operation != chart.title || change.measure != chart.unit) continue;
      const auto line = std::ranges::find(chart.lines, change.target, &Chart::Line::name);
      if (line != chart.lines.end()) {
        mark_regression(*line, charted_nights(summary), regression.spell);
      }
    }
  }
}

// One for each operation, with a line for each target; or only the line of `only`.
std::vector<Chart> charts_of(const CampaignSummary& summary, const Measure& measure,
                             const BenchChange* only = nullptr) {
  const std::span<const BenchNight> nights = charted_nights(summary);
  std::vector<Chart> charts;
  Numbering operations;
  Numbering targets;
  for (std::size_t stop = 0; stop < nights.size(); ++stop) {
    for (const BenchMeasurement& cost : nights[stop].measurements) {
      const std::size_t style = targets(cost.target);
      const std::optional<double> value = measure.of(cost);
      if (!value) continue;
      if (only != nullptr && (cost.target != only->target || cost.operation != only->operation)) {
        continue;
      }
      const std::size_t index = operations(cost.operation);
      if (index == charts.size()) {
        charts.push_back({.title = cost.operation, .unit = std::string(measure.name)});
      }
      std::vector<Chart::Line>& lines = charts[index].lines;
      auto line = std::ranges::find(lines, style, &Chart::Line::style);
      if (line == lines.end()) line = lines.insert(line, {.name = cost.target, .style = style});
      line->values.resize(nights.size());
      line->values[stop] = value;
    }
  }
  for (Chart& chart : charts) mark_regressions(chart, summary);
  return charts;
}

bool is_always_zero(const Chart& chart) {
  return !chart.has_regressed() && std::ranges::all_of(chart.lines, [](const Chart::Line& line) {
    return std::ranges::all_of(line.values, [](auto value) { return value.value_or(0) == 0; });
  });
}

void add_measure(Element parent, const Axis& axis, const Measure& measure,
                 const std::vector<Chart>& charts) {
  const auto regressed = std::ranges::count_if(charts, &Chart::has_regressed);
  Element details = parent.add("details", "measure");
  if (regressed != 0 || &measure == kMeasures) details.set("open", "");
  Element heading = details.add("summary").text(measure.name);
  heading.text(measure.name == "locked" ? " instructions" : "").text(" for each operation ");
  if (regressed != 0) heading.add("span", "badge bad").text(fmt::format("{} regressed", regressed));
  const Element grid = details.add("div", "charts");
  for (const Chart& chart : charts) {
    if (chart.has_regressed()) add_chart(grid, axis, chart);
  }
  std::vector<std::string> zeros;
  for (const Chart& chart : charts) {
    if (is_always_zero(chart)) {
      zeros.push_back(chart.title);
    } else if (!chart.has_regressed()) {
      add_chart(grid, axis, chart);
    }
  }
  if (zeros.empty()) return;
  details.add("p", "aside").text(fmt::format("0 on every night: {}.", fmt::join(zeros, ", ")));
}

}  // namespace

void add_benchmark_charts(Element parent, const CampaignSummary& summary) {
  const Axis axis = axis_of(charted_nights(summary));
  add_axis(parent, axis);
  for (const Measure& measure : kMeasures) {
    const std::vector<Chart> charts = charts_of(summary, measure);
    if (!charts.empty()) add_measure(parent, axis, measure, charts);
  }
}

void add_chart_of(Element parent, const BenchChange& change, const CampaignSummary& summary) {
  const Measure* measure = std::ranges::find(kMeasures, change.measure, &Measure::name);
  if (measure == std::end(kMeasures)) return;
  for (const Chart& chart : charts_of(summary, *measure, &change)) {
    add_chart(parent.add("div", "charts"), axis_of(charted_nights(summary)), chart);
  }
}

}  // namespace refrace
