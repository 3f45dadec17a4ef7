// Atomic accesses in the `race` profile, by TSan's own functions, which the build has renamed.
#pragma once

#include <cstdint>

#include "memory/access.hpp"
#include "memory/sanitizer.hpp"
#include "sched/this_thread.hpp"

namespace refrace::tsan {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define REFRACE_TSAN_ATOMICS(bits, T)                                                              \
  extern "C" [[gnu::weak]] T real__tsan_atomic##bits##_load(volatile T*, int);                     \
  extern "C" [[gnu::weak]] T real__tsan_atomic##bits##_exchange(volatile T*, T, int);              \
  extern "C"                                                                                       \
      [[gnu::weak]] T real__tsan_atomic##bits##_compare_exchange_val(volatile T*, T, T, int, int); \
  inline T load(volatile T* address, Order order) {                                                \
    return real__tsan_atomic##bits##_load(address, static_cast<int>(order));                       \
  }                                                                                                \
  inline T exchange(volatile T* address, T value, Order order) {                                   \
    return real__tsan_atomic##bits##_exchange(address, value, static_cast<int>(order));            \
  }                                                                                                \
  inline bool replace(volatile T* address, T old, T value, Order order) {                          \
    return real__tsan_atomic##bits##_compare_exchange_val(address, old, value,                     \
                                                          static_cast<int>(order), 0) == old;      \
  }
// NOLINTEND(bugprone-macro-parentheses)

REFRACE_TSAN_ATOMICS(8, std::uint8_t)
REFRACE_TSAN_ATOMICS(16, std::uint16_t)
REFRACE_TSAN_ATOMICS(32, std::uint32_t)
REFRACE_TSAN_ATOMICS(64, std::uint64_t)
REFRACE_TSAN_ATOMICS(128, Word128)
#undef REFRACE_TSAN_ATOMICS

// Within its scope a report shows the target's line, and not only its callers.
class OnBehalfOf {
 public:
  explicit OnBehalfOf(void* pc) { __tsan_func_entry(pc); }
  OnBehalfOf(const OnBehalfOf&) = delete;
  OnBehalfOf& operator=(const OnBehalfOf&) = delete;
  ~OnBehalfOf() { __tsan_func_exit(); }
};

// TSan makes the access under a lock that its report of a bad address or a full stack would wait
// for.
[[gnu::always_inline]] inline void fault_first(volatile void* address, bool writes) {
  constexpr std::ptrdiff_t kStackForTsan = 3000;
  static_cast<void>(static_cast<volatile char*>(__builtin_frame_address(0))[-kStackForTsan] + 0);
  auto* byte = static_cast<volatile std::uint8_t*>(address);
  // Neither changes anything, and TSan sees neither, so they have no partners.
  writes ? __sync_val_compare_and_swap(byte, 0, 0) : __atomic_load_n(byte, __ATOMIC_RELAXED);
}

template <class T>
T read(volatile T* address, Order order) {
  this_thread.fences.note_read(address, order);
  return load(address, order);
}

// TSan's store would wipe what earlier writes released, which a reader that has yet to reach its
// acquire fence is owed. Its exchange keeps that.
template <class T>
T store(volatile T* address, T value, Order order) {
  const bool does_release = releases(this_thread.fences.order_of_write(order));
  return exchange(address, value, does_release ? Order::Release : Order::Relaxed);
}

// Returns false, and has no effect, unless it finds `old`.
template <class T>
bool update(volatile T* address, T old, T value, Order order) {
  if (!replace(address, old, value, this_thread.fences.order_of_write(order))) return false;
  this_thread.fences.note_read(address, order);
  return true;
}

}  // namespace refrace::tsan
