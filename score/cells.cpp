#include "cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace refrace::score {

double median(std::vector<double> values) {
  if (values.empty()) return kNever;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::string number(double value, int decimals) {
  return std::isinf(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

std::string line(const std::vector<std::string>& cells) {
  return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

}  // namespace refrace::score
