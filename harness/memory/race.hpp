// Two accesses that race. Plain data, which outlasts a job.
#pragma once

#include <array>
#include <cstdint>

#include "program/program.hpp"

namespace refrace {

struct CallStack {
  static constexpr std::size_t kDeepest = 32;

  std::uint32_t depth = 0;
  std::array<void*, kDeepest> return_addresses;  // innermost first
};

// One use of some bytes by one thread.
struct MemoryUse {
  const volatile void* address;
  std::size_t size;
  void* pc;  // null for a free inside an allocator, whose caller only the stack tells
  ThreadId thread;
  bool writes;
  bool atomic;
  bool frees = false;
  bool speculative = false;  // a read that the target validates afterwards
};

struct Race {
  MemoryUse later;  // is being made, so its stack is the caller's
  MemoryUse earlier;
  CallStack earlier_stack;
  bool earlier_thread_is_gone = false;  // and a later thread has its slot
  // `earlier` came between the load and the store of a volatile `n++`, and `later` is that store.
  bool splits_an_update = false;
};

}  // namespace refrace
