// The figures and lines of a Markdown table.
#pragma once

#include <limits>
#include <string>
#include <vector>

namespace refrace::score {

// What a run that found nothing took, so that it counts in a median. It prints as a dash.
inline constexpr double kNever = std::numeric_limits<double>::infinity();

// kNever if there are none.
double median(std::vector<double> values);
std::string number(double value, int decimals);
std::string line(const std::vector<std::string>& cells);

}  // namespace refrace::score
