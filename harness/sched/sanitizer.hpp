// The sanitizers' interfaces. One engine serves both profiles, and tests with neither, so each
// function here does nothing when its sanitizer is not linked in.
#pragma once

#include <cstddef>

extern "C" {
[[gnu::weak]] void __tsan_acquire(const volatile void* address);
[[gnu::weak]] void __tsan_release(const volatile void* address);
[[gnu::weak]] void __tsan_mutex_destroy(void* address, unsigned flags);
[[gnu::weak]] void __tsan_func_entry(void* pc);
[[gnu::weak]] void __tsan_func_exit();
[[gnu::weak]] int __sanitizer_get_ownership(const volatile void* block);
[[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const volatile void* block);
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* address, std::size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, std::size_t size);
[[gnu::weak]] int __asan_address_is_poisoned(const volatile void* address);
[[gnu::weak]] void __asan_report_error(void* pc, void* frame, void* stack,
                                       const volatile void* address, int is_write,
                                       std::size_t size);
}

namespace refrace::sanitizer {

inline bool detects_races() { return &__tsan_acquire != nullptr; }
inline bool detects_bad_memory() { return &__asan_poison_memory_region != nullptr; }

inline void acquire(const volatile void* address) {
  if (detects_races()) __tsan_acquire(address);
}

inline void release(const volatile void* address) {
  if (detects_races()) __tsan_release(address);
}

inline void forget_lock(void* address) {
  if (detects_races()) __tsan_mutex_destroy(address, 0);
}

inline void poison(const void* address, std::size_t size) {
  if (detects_bad_memory()) __asan_poison_memory_region(address, size);
}

inline void unpoison(const void* address, std::size_t size) {
  if (detects_bad_memory()) __asan_unpoison_memory_region(address, size);
}

// ASan cannot see an access that has become a call to a hook, so the hook asks it.
[[gnu::always_inline]] inline void check_access(const volatile void* address, std::size_t size,
                                                bool writes, void* pc) {
  if (detects_bad_memory() && __asan_address_is_poisoned(address) != 0) {
    // The frame of the hook's caller, so that the stack goes on from `pc`.
    void* frame = *static_cast<void**>(__builtin_frame_address(0));
    __asan_report_error(pc, frame, frame, address, writes ? 1 : 0, size);
  }
}

// TSan keeps four accesses for each 8 bytes, and which it evicts follows from how many events the
// thread has logged. A few more move that, so that repeats of one schedule do not all miss a race.
inline void shift_evictions(unsigned events) {
  for (; detects_races() && events > 0; --events) {
    __tsan_func_entry(nullptr);
    __tsan_func_exit();
  }
}

}  // namespace refrace::sanitizer
