#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "pages/chart.hpp"
#include "pages/page_parts.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

std::string name_of_time(const CampaignSummary& summary, std::int64_t time) {
  const NightMark* next_to_end = nullptr;
  for (const NightMark& mark : summary.history) {
    if (mark.time >= time && (next_to_end == nullptr || mark.time < next_to_end->time)) {
      next_to_end = &mark;
    }
  }
  return next_to_end == nullptr ? print_minute(time) : print_night(*next_to_end);
}

void add_coverage_chart(Element grid, const std::string& id, const TargetSummary& target,
                        Numbering& profiles, const CampaignSummary& summary) {
  // Points that lie too close to be told apart share a stop, which keeps a long campaign's page
  // small.
  constexpr double kMostStops = 100;
  double longest = 0;
  for (const auto& [profile, points] : target.coverage) {
    for (const CoveragePoint& point : points) longest = std::max(longest, point.searched_seconds);
  }
  const auto place_of = [&](const CoveragePoint& point) {
    return longest > 0 ? static_cast<int>(kMostStops * point.searched_seconds / longest) : 0;
  };
  std::map<int, CoveragePoint> latest;
  for (const auto& [profile, points] : target.coverage) {
    for (const CoveragePoint& point : points) {
      CoveragePoint& kept = latest[place_of(point)];
      kept = {std::max(kept.time, point.time),
              std::max(kept.searched_seconds, point.searched_seconds)};
    }
  }
  if (latest.empty()) return;
  Axis axis{id, "0", print_duration(longest), {}};
  for (const auto& [place, point] : latest) {
    axis.stops.push_back(
        {point.searched_seconds, fmt::format("after {}, {}", print_duration(point.searched_seconds),
                                             name_of_time(summary, point.time))});
  }
  Chart chart{.title = target.name, .unit = "features", .is_cumulative = true};
  for (const auto& [profile, points] : target.coverage) {
    if (points.empty()) continue;
    Chart::Line line{.name = profile, .style = profiles(profile)};
    line.values.resize(latest.size());
    for (const CoveragePoint& point : points) {
      line.values[std::distance(latest.begin(), latest.find(place_of(point)))] =
          static_cast<double>(point.features);
    }
    chart.lines.push_back(line);
  }
  add_axis(grid, axis);
  add_chart(grid, axis, chart);
}

}  // namespace

void add_coverage_charts(Element parent, const CampaignSummary& summary) {
  const Element grid = parent.add("div", "charts");
  Numbering profiles;
  for (std::size_t i = 0; i < summary.targets.size(); ++i) {
    add_coverage_chart(grid, fmt::format("searched-{}", i), summary.targets[i], profiles, summary);
  }
}

}  // namespace refrace
