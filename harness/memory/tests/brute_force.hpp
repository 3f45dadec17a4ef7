// The races of one execution, by the words of [intro.races] and [atomics.fences]: happens-before as
// a relation, closed by brute force. It shares nothing with HappensBefore. It has the one addition
// of docs/memory-model.md, for a relaxed write after a release fence.
#pragma once

#include <cstddef>
#include <vector>

#include "program/weakening.hpp"

namespace refrace::test {

struct Step {
  enum class Kind : std::uint8_t { Plain, Atomic, Fence, Lock, Unlock };

  Kind kind;
  int thread;
  bool reads = false;
  bool writes = false;
  Order order = Order::Relaxed;
  std::size_t begin = 0;  // of its bytes, or the number of its lock
  std::size_t size = 0;
  int reads_from = -1;  // the step whose atomic write it saw, if any
  bool stale = false;
};

struct Conflicts {
  std::vector<int> racing;  // the earlier steps with which it races
  int ordered = 0;          // how many of other threads conflict with it, and happen before it
};

// For each step, in order of execution.
std::vector<Conflicts> conflicts_of(const std::vector<Step>& steps);

}  // namespace refrace::test
