// A small line chart, as SVG with a legend. page.js moves a cursor over its stops, and shows their
// values in the legend.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "pages/markup.hpp"

namespace refrace {

// Numbers names in the order of their first appearance, for styles and the like.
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

// Charts may share one. It has at least one stop.
struct Axis {
  struct Stop {
    double x = 0;  // rising, from 0 at the left edge
    std::string name;
  };
  std::string id;
  std::string first_label;
  std::string last_label;
  std::vector<Stop> stops;
};

struct Chart {
  struct Line {
    std::string name;
    std::size_t style = 0;                      // lines of one style look alike in every chart
    std::vector<std::optional<double>> values;  // one for each stop, and not all missing
    std::optional<std::size_t> regressed_at;    // a stop, at which it has a value
  };
  std::string title;
  std::string unit;
  std::vector<Line> lines;
  bool is_cumulative = false;  // so a stop with no value has the one before it

  bool has_regressed() const;
};

// Once for each axis, anywhere on the page.
void add_axis(Element parent, const Axis& axis);
// The y axis starts at zero.
void add_chart(Element parent, const Axis& axis, const Chart& chart);

}  // namespace refrace
