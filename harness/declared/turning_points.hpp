// Finds the sizes at which a container changes shape, so that programs can fill it to just below
// one. While a set-up makes one call over and over, such a size shows as a call that does something
// which none before it did.
#pragma once

#include <cstdint>

#include "declared/operations.hpp"

namespace refrace {

struct Effort {
  std::uint64_t synchronisations;
  std::int64_t heap_bytes;
  std::uint64_t sites;

  static Effort so_far();
};

// As a set-up begins.
void start_efforts();
// After each of its calls, and those of a drain that follows at once. Adds to the operation's
// Habits.
void note_effort(const Operation& operation, const Effort& before, bool failed);

}  // namespace refrace
