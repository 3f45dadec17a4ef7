// A small line chart, as SVG with a legend.
#pragma once

#include <string>
#include <vector>

#include "pages/markup.hpp"

namespace refrace {

struct Chart {
  struct Point {
    double x = 0;
    double y = 0;
    std::string when;
  };
  struct Line {
    std::string name;
    std::size_t style = 0;  // lines of one style look alike in every chart
    std::vector<Point> points;
  };
  std::string title;
  std::string warning;
  double first_x = 0;
  double last_x = 0;
  std::string first_label;
  std::string last_label;
  std::vector<Line> lines;
};

// The y axis starts at zero, and the legend gives each line's last value.
void add_chart(Element parent, const Chart& chart);

}  // namespace refrace
