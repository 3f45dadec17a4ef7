#include "pages/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/numbers.hpp"

namespace refrace {
namespace {

constexpr double kWidth = 320;
constexpr double kHeight = 128;
constexpr double kLeft = 46;
constexpr double kRight = kWidth - 6;
constexpr double kTop = 8;
constexpr double kBottom = kHeight - 22;

// A round number, whose half is round too, at or above every point.
double ceiling_of(const Chart& chart) {
  double highest = 0;
  for (const Chart::Line& line : chart.lines) {
    for (const auto& value : line.values) highest = std::max(highest, value.value_or(0));
  }
  if (highest == 0) return 1;
  const double decade = std::pow(10, std::floor(std::log10(highest)));
  for (const double step : {1., 1.2, 1.6, 2., 3., 4., 5., 6., 8.}) {
    if (step * decade >= highest) return step * decade;
  }
  return 10 * decade;
}

// The page has six colours, and draws the next six dashed.
std::string class_of(const Chart::Line& line) {
  return fmt::format("c{}{}", line.style % 6, line.style / 6 % 2 == 1 ? " dashed" : "");
}

double x_of(const Axis& axis, std::size_t stop) {
  const double last = axis.stops.back().x;
  return std::round(std::lerp(kLeft, kRight, last > 0 ? axis.stops[stop].x / last : 1));
}

void add_scales(Element svg, const Axis& axis, double ceiling) {
  std::string rules;
  for (const double share : {0., 0.5, 1.}) {
    const double y = std::lerp(kBottom, kTop, share);
    rules += fmt::format("M{} {}H{}", kLeft, y, kRight);
    svg.add("text").set("x", kLeft - 6).set("y", y + 4).text(print_number(ceiling * share));
  }
  svg.add("path", "grid").set("d", rules);
  svg.add("path", "cursor").set("d", fmt::format("M0 {}V{}", kTop - 4, kBottom + 4));
  if (axis.stops.back().x > 0) {
    svg.add("text", "start").set("x", kLeft).set("y", kHeight - 5).text(axis.first_label);
  }
  svg.add("text").set("x", kRight).set("y", kHeight - 5).text(axis.last_label);
}

void add_line(Element svg, const Axis& axis, const Chart::Line& line, double ceiling) {
  struct Corner {
    double x, y;
  };
  Element group = svg.add("g", class_of(line));
  const auto add_dot = [&](std::string_view css_class, Corner at, double radius) {
    group.add("circle", css_class).set("cx", at.x).set("cy", at.y).set("r", radius);
  };
  std::vector<Corner> corners;
  for (std::size_t stop = 0; stop < line.values.size(); ++stop) {
    const std::optional<double>& value = line.values[stop];
    if (!value) continue;
    const Corner corner{x_of(axis, stop),
                        std::round(10 * std::lerp(kBottom, kTop, *value / ceiling)) / 10};
    if (stop == line.regressed_at) add_dot("ring", corner, 5.5);
    // Counts seldom change, and a level stretch needs only its ends.
    const std::size_t size = corners.size();
    if (size >= 2 && corners[size - 1].y == corner.y && corners[size - 2].y == corner.y) {
      corners.pop_back();
    }
    corners.push_back(corner);
  }
  std::string points;
  for (const auto& [x, y] : corners) points += fmt::format("{},{} ", x, y);
  group.add("polyline").set("points", points);
  add_dot("", corners.back(), 2.5);
}

// What the legend says at each stop.
std::vector<std::string> readings_of(const Chart::Line& line, bool is_cumulative) {
  std::vector<std::string> readings;
  for (const std::optional<double>& value : line.values) {
    if (value) {
      readings.push_back(print_number(*value));
    } else {
      readings.push_back(is_cumulative && !readings.empty() ? readings.back() : "none");
    }
  }
  return readings;
}

// "20*3 25" for 20, 20, 20, 25.
std::string in_runs(const std::vector<std::string>& readings) {
  std::vector<std::string> runs;
  for (auto start = readings.begin(); start != readings.end();) {
    const auto end = std::find_if(start, readings.end(), [&](auto& one) { return one != *start; });
    runs.push_back(end - start == 1 ? *start : fmt::format("{}*{}", *start, end - start));
    start = end;
  }
  return fmt::to_string(fmt::join(runs, " "));
}

}  // namespace

bool Chart::has_regressed() const {
  return std::ranges::any_of(lines, [](const Line& line) { return line.regressed_at.has_value(); });
}

void add_axis(Element parent, const Axis& axis) {
  Element list = parent.add("ol").set("id", axis.id).set("hidden", "");
  for (std::size_t stop = 0; stop < axis.stops.size(); ++stop) {
    list.add("li").set("data-x", x_of(axis, stop)).text(axis.stops[stop].name);
  }
}

void add_chart(Element parent, const Axis& axis, const Chart& chart) {
  Element figure = parent.add("figure", "chart").set("data-axis", axis.id);
  Element caption = figure.add("figcaption").text(chart.title + " ");
  caption.add("span", "aside").text(chart.unit);
  if (chart.has_regressed()) caption.text(" ").add("span", "badge bad").text("regressed");
  Element svg = figure.add("svg")
                    .set("viewBox", fmt::format("0 0 {} {}", kWidth, kHeight))
                    .set("role", "img")
                    .set("aria-label", chart.title + ", " + chart.unit);
  const double ceiling = ceiling_of(chart);
  add_scales(svg, axis, ceiling);
  Element legend = figure.add("ul", "legend");
  for (const Chart::Line& line : chart.lines) {
    add_line(svg, axis, line, ceiling);
    const std::vector<std::string> readings = readings_of(line, chart.is_cumulative);
    Element entry = legend.add("li", class_of(line)).set("data-values", in_runs(readings));
    entry.add("span").text(line.name);
    entry.add("b", line.regressed_at ? "bad" : "").text(readings.back());
  }
  figure.add("p", "when").text(axis.stops.back().name);
}

}  // namespace refrace
