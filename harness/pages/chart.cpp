#include "pages/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/numbers.hpp"

namespace refrace {
namespace {

constexpr double kWidth = 320;
constexpr double kHeight = 140;
constexpr double kLeft = 46;
constexpr double kRight = kWidth - 6;
constexpr double kTop = 8;
constexpr double kBottom = kHeight - 22;

// A round number, whose half is round too, at or above every point.
double ceiling_of(const Chart& chart) {
  double highest = 0;
  for (const Chart::Line& line : chart.lines) {
    for (const Chart::Point& point : line.points) highest = std::max(highest, point.y);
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

void add_axes(Element svg, const Chart& chart, double ceiling) {
  for (const double share : {0., 0.5, 1.}) {
    const double y = std::lerp(kBottom, kTop, share);
    svg.add("line", "grid").set("x1", kLeft).set("x2", kRight).set("y1", y).set("y2", y);
    svg.add("text", "end").set("x", kLeft - 6).set("y", y + 4).text(print_number(ceiling * share));
  }
  if (chart.first_x < chart.last_x) {
    svg.add("text").set("x", kLeft).set("y", kHeight - 5).text(chart.first_label);
  }
  svg.add("text", "end").set("x", kRight).set("y", kHeight - 5).text(chart.last_label);
}

void add_line(Element svg, const Chart& chart, const Chart::Line& line, double ceiling) {
  constexpr std::size_t kMostDots = 31;
  const double span = chart.last_x - chart.first_x;
  Element group = svg.add("g", class_of(line));
  Element polyline = group.add("polyline");
  std::string corners;
  double last_corner = 0;
  for (const Chart::Point& point : line.points) {
    const double x = std::lerp(kLeft, kRight, span > 0 ? (point.x - chart.first_x) / span : 1);
    const double y = std::lerp(kBottom, kTop, point.y / ceiling);
    const bool is_last = &point == &line.points.back();
    // A corner for each pixel keeps a long campaign's page small.
    if (!is_last && std::abs(x - last_corner) < 1) continue;
    last_corner = x;
    corners += fmt::format("{:.1f},{:.1f} ", x, y);
    if (!is_last && line.points.size() > kMostDots) continue;
    group.add("circle").set("cx", x).set("cy", y).set("r", 2.5).add("title").text(
        fmt::format("{}, {}: {}", line.name, point.when, print_number(point.y)));
  }
  polyline.set("points", corners);
}

}  // namespace

void add_chart(Element parent, const Chart& chart) {
  Element figure = parent.add("figure", "chart");
  Element caption = figure.add("figcaption").text(chart.title);
  if (!chart.warning.empty()) caption.text(" ").add("span", "badge bad").text(chart.warning);
  Element svg = figure.add("svg")
                    .set("viewBox", fmt::format("0 0 {} {}", kWidth, kHeight))
                    .set("role", "img")
                    .set("aria-label", chart.title);
  const double ceiling = ceiling_of(chart);
  add_axes(svg, chart, ceiling);
  Element legend = figure.add("ul", "legend");
  for (const Chart::Line& line : chart.lines) {
    if (line.points.empty()) continue;
    add_line(svg, chart, line, ceiling);
    Element entry = legend.add("li", class_of(line));
    entry.add("span").text(line.name);
    entry.add("b").text(print_number(line.points.back().y));
  }
}

}  // namespace refrace
