// Decides what is a regression.
#pragma once

#include <cstdint>
#include <string_view>

#include "cli/bench/results.hpp"

namespace refrace::bench {

enum class Timing : std::uint8_t {
  Apart,        // times are shown if they may be compared at all, and decide nothing
  Interleaved,  // round N of one was taken beside round N of the other
};

// Whether a count has gone up by more than chance could move it.
bool is_rise(std::string_view measure, double before, double after);

// Targets that only one of them has get a note.
Comparison compare(const Results& before, const Results& after, Timing timing);

}  // namespace refrace::bench
