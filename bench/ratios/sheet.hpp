// What `make bench` finds out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace::ratios {

enum class Bound : std::uint8_t { AtMost, AtLeast };

// A figure that could not be taken is NaN, which meets no target.
struct Ratio {
  std::string name;
  double ours;
  double theirs;
  std::string unit;
  Bound bound;
  double target;

  double value() const { return ours / theirs; }
  bool met() const { return bound == Bound::AtMost ? value() <= target : value() >= target; }
};

// With no target.
struct Figure {
  std::string name;
  std::string value;
};

struct Sheet {
  std::string setting;
  std::vector<Ratio> ratios;
  std::vector<Figure> figures;
};

// Each throws std::runtime_error if a program fails.
void measure_runtime(Sheet& sheet);
void measure_harness(Sheet& sheet);
void measure_proof(Sheet& sheet);

std::string as_json(const Sheet& sheet);
// Fits a terminal too.
std::string as_markdown(const Sheet& sheet);
std::string as_chart(const Sheet& sheet);

}  // namespace refrace::ratios
