#include "sheet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "pages/markup.hpp"
#include "text/layout.hpp"

namespace refrace::ratios {
namespace {

using Row = std::vector<std::string>;

std::string amount(double value) {
  if (std::isnan(value)) return "none";
  return value >= 1000 ? with_commas(std::llround(value)) : fmt::format("{:.3g}", value);
}

std::string value_text(const Ratio& ratio) {
  return std::isnan(ratio.value()) ? "none" : fmt::format("{:.2f}", ratio.value());
}

std::string markdown_table(std::vector<Row> rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  Row& rule = *rows.emplace(rows.begin() + 1);
  for (const std::size_t width : widths) rule.emplace_back(width, '-');
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      text += fmt::format("| {:<{}} ", row[i], widths[i]);
    text += "|\n";
  }
  return text;
}

}  // namespace

std::string as_json(const Sheet& sheet) {
  auto list = nlohmann::ordered_json::array();
  for (const Ratio& ratio : sheet.ratios) {
    list.push_back({{"name", ratio.name},
                    {"ratio", ratio.value()},
                    {"target", ratio.target},
                    {"met", ratio.met()},
                    {"bound", ratio.bound == Bound::AtMost ? "at most" : "at least"},
                    {"ours", ratio.ours},
                    {"theirs", ratio.theirs},
                    {"unit", ratio.unit}});
  }
  return list.dump(2) + "\n";
}

std::string as_markdown(const Sheet& sheet) {
  std::vector<Row> ratios = {{"What", "Measured", "Ratio"}};
  for (const Ratio& ratio : sheet.ratios) {
    ratios.push_back(
        {ratio.name,
         fmt::format("{} / {} {}", amount(ratio.ours), amount(ratio.theirs), ratio.unit),
         value_text(ratio)});
  }
  std::vector<Row> figures = {{"Other figures", "Measured"}};
  for (const Figure& figure : sheet.figures) figures.push_back({figure.name, figure.value});
  return fmt::format("Machine: {}.\n\n{}\n{}", sheet.setting, markdown_table(ratios),
                     markdown_table(figures));
}

std::string as_chart(const Sheet& sheet) {
  constexpr double kLeft = 340;
  constexpr double kTop = 40;
  constexpr double kBars = 340;
  constexpr double kRight = 60;
  constexpr double kRow = 22;
  double largest = 1;
  for (const Ratio& ratio : sheet.ratios) largest = std::fmax(largest, ratio.value());
  const double scale = kBars / largest;
  const double width = kLeft + kBars + kRight;
  const double height = kTop + kRow * static_cast<double>(sheet.ratios.size()) + 10;

  Markup markup;
  Element svg = markup.root().add("svg").set("xmlns", "http://www.w3.org/2000/svg");
  svg.set("width", width)
      .set("height", height)
      .set("font-family", "sans-serif")
      .set("font-size", 12);
  const auto box = [&](double x, double y, double wide, double high, const char* colour) {
    svg.add("rect")
        .set("x", x)
        .set("y", y)
        .set("width", wide)
        .set("height", high)
        .set("fill", colour);
  };
  const auto label = [&](double x, double y, const std::string& text) {
    return svg.add("text").set("x", x).set("y", y).text(text);
  };
  box(0, 0, width, height, "white");
  label(width / 2, 22, "Each bar is a ratio, and the black line is 1")
      .set("text-anchor", "middle")
      .set("font-weight", "bold");
  double y = kTop;
  for (const Ratio& ratio : sheet.ratios) {
    label(kLeft - 8, y + 12, ratio.name).set("text-anchor", "end");
    box(kLeft, y + 1, std::fmax(ratio.value(), 0) * scale, 14, "#4c8fd6");
    label(kLeft + kBars + 10, y + 12, value_text(ratio));
    y += kRow;
  }
  box(kLeft + scale - 1, kTop - 2, 2, y - kTop, "black");
  return markup.xml();
}

}  // namespace refrace::ratios
