// The figures and lines of a Markdown table.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace refrace::score {

// What a run that found nothing took, so that it counts in a median. It prints as a dash.
inline constexpr double kNever = std::numeric_limits<double>::infinity();

// The measurements of several runs.
struct Samples {
  // `size` is that of the run's reproducer.
  template <class Run>
  void add(const std::vector<Run>& more, std::uint64_t Run::* size) {
    for (const Run& run : more) {
      seconds.push_back(run.found() ? run.seconds : kNever);
      executions.push_back(run.found() ? static_cast<double>(run.executions) : kNever);
      if (run.found()) sizes.push_back(static_cast<double>(run.*size));
    }
  }
  std::size_t runs() const { return seconds.size(); }
  std::size_t found() const { return sizes.size(); }

  std::vector<double> seconds;
  std::vector<double> executions;
  std::vector<double> sizes;
};

// kNever if there are none.
double median(std::vector<double> values);
std::string number(double value, int decimals);
std::string line(const std::vector<std::string>& cells);

}  // namespace refrace::score
