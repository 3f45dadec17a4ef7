// What the hooks of the counting program have seen on one thread.
#pragma once

#include <valgrind/callgrind.h>

#include <cstdint>

namespace refrace::bench {

struct Tally {
  // Read-modify-writes and sequentially consistent stores: in optimised code, locked instructions.
  std::uint64_t locking_atomics;
  std::uint64_t other_atomics;
  std::uint64_t large_atomics;  // calls of libatomic's functions for any size
  // Of all those, the ones whose locked instructions depend on the compiler, libatomic and the
  // processor: wider than a word, misaligned, or a full fence.
  std::uint64_t irregular_atomics;
  std::uint64_t allocations;
  std::uint64_t bytes;
};

inline constinit thread_local Tally tally{};

// For as long as a hook works, so that callgrind counts only the locked instructions of code that
// has no hooks.
struct HiddenFromCallgrind {
  HiddenFromCallgrind() { CALLGRIND_TOGGLE_COLLECT; }
  HiddenFromCallgrind(const HiddenFromCallgrind&) = delete;
  ~HiddenFromCallgrind() { CALLGRIND_TOGGLE_COLLECT; }
};

}  // namespace refrace::bench
