// What the hooks of the counting program have seen on one thread.
#pragma once

#include <cstdint>

namespace refrace::bench {

struct Tally {
  // Read-modify-writes and sequentially consistent stores: in optimised code, locked instructions.
  std::uint64_t locking_atomics;
  std::uint64_t other_atomics;
  std::uint64_t allocations;
  std::uint64_t bytes;
};

inline constinit thread_local Tally tally{};

}  // namespace refrace::bench
