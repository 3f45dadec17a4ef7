// The C++20 memory model as the standard words it ([intro.races], [atomics.order],
// [atomics.fences]), by trying every candidate execution. It shares nothing with WeakMemory.
#pragma once

#include <set>
#include <vector>

#include "program/weakening.hpp"

namespace refrace::test {

// Each starts as 0.
inline constexpr int kLocations = 3;

struct Instruction {
  enum class Kind : std::uint8_t { Load, Store, Exchange, Cas, Fence };

  Kind kind;
  Order order;
  int location = 0;
  int value = 0;
  int expected = 0;  // by a Cas, which is relaxed if it fails
};

using Litmus = std::vector<std::vector<Instruction>>;
// What each instruction that reads saw, thread by thread; then each location's last value.
using Values = std::vector<int>;

struct Allowed {
  std::set<Values> by_the_standard;
  // Those in which one sequence of all instructions agrees with each thread's order, with each
  // location's modification order and with the order of seq_cst, and has no load before its store.
  std::set<Values> in_one_sequence;
};

Allowed allowed_outcomes(const Litmus& litmus);

}  // namespace refrace::test
