// Results as text, with the targets side by side.
#pragma once

#include "cli/bench/results.hpp"

namespace refrace::bench {

std::string print_results(const Results& results);
// Starts with the verdict.
std::string print_comparison(const Comparison& comparison);

}  // namespace refrace::bench
