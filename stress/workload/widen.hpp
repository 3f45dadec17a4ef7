// Programs for many threads. Generating 64 unrelated threads would spread them over many objects
// and cells, so a small program, the pattern, has its threads copied instead.
#pragma once

#include <optional>

#include "program/program.hpp"

namespace refrace {

struct Shape {
  std::uint32_t threads;     // at least the pattern's
  std::uint32_t laps = 1;    // how often each thread repeats its operations
  bool first_alone = false;  // thread 1 gets no copies: one writer, say, among many readers
};

// Each copy of a thread has handles of its own to the same objects, and names the same cells.
// Nothing if the result would exceed the limits of a program, or the pattern has no thread.
std::optional<Program> widen(const Program& pattern, const Shape& shape, const OpSet& allowed);

// The same with as many of the shape's laps as fit.
std::optional<Program> widen_to_fit(const Program& pattern, Shape shape, const OpSet& allowed);

}  // namespace refrace
