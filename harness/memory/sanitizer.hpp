// The sanitizers' interfaces. One engine serves both profiles, and tests with neither, so each
// function here does nothing when its sanitizer is not linked in.
#pragma once

#include <cstddef>
#include <cstdint>

#include "memory/race.hpp"

extern "C" {
// The name that the build gives to TSan's __tsan_init. Any other, a target might define too.
[[gnu::weak]] void real__tsan_init();
[[gnu::weak]] void __tsan_acquire(const volatile void* address);
[[gnu::weak]] void __tsan_release(const volatile void* address);
[[gnu::weak]] void __tsan_mutex_destroy(void* address, unsigned flags);
[[gnu::weak]] void __tsan_ignore_thread_begin();
[[gnu::weak]] void __tsan_ignore_thread_end();
[[gnu::weak]] void __tsan_func_entry(void* pc);
[[gnu::weak]] void __tsan_func_exit();
[[gnu::weak]] int __sanitizer_get_ownership(const volatile void* block);
[[gnu::weak]] const void* __sanitizer_get_allocated_begin(const void* address);
[[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const volatile void* block);
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* address, std::size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, std::size_t size);
[[gnu::weak]] int __asan_address_is_poisoned(const volatile void* address);
[[gnu::weak]] void* __asan_region_is_poisoned(const volatile void* begin, std::size_t size);
[[gnu::weak]] std::size_t __asan_get_alloc_stack(const void* address, void** trace,
                                                 std::size_t size, int* thread);
[[gnu::weak]] int __tsan_get_alloc_stack(const void* address, void** trace, std::size_t size,
                                         int* thread, std::uint64_t* kernel_thread);
[[gnu::weak]] void __asan_report_error(void* pc, void* frame, void* stack,
                                       const volatile void* address, int is_write,
                                       std::size_t size);
}

namespace refrace::sanitizer {

inline bool detects_races() { return &real__tsan_init != nullptr; }
inline bool detects_bad_memory() { return &__asan_poison_memory_region != nullptr; }

inline void acquire(const volatile void* address) {
  if (detects_races()) __tsan_acquire(address);
}

inline void release(const volatile void* address) {
  if (detects_races()) __tsan_release(address);
}

// Within its scope, TSan takes the thread's accesses to race with nothing.
class Ignoring {
 public:
  explicit Ignoring(bool wanted) : active_(wanted && detects_races()) {
    if (active_) __tsan_ignore_thread_begin();
  }
  Ignoring(const Ignoring&) = delete;
  Ignoring& operator=(const Ignoring&) = delete;
  ~Ignoring() {
    if (active_) __tsan_ignore_thread_end();
  }

 private:
  bool active_;
};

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
  if (!detects_bad_memory() || size == 0) return;
  // The good bytes of an aligned word are its first ones, so the last byte tells for all.
  const bool in_one_word = reinterpret_cast<std::uintptr_t>(address) % 8 + size <= 8;
  const volatile void* last = static_cast<const volatile char*>(address) + size - 1;
  if (in_one_word && __asan_address_is_poisoned(last) == 0) return;
  if (const void* bad = __asan_region_is_poisoned(address, size)) {
    // The frame of the hook's caller, so that the stack goes on from `pc`.
    void* frame = *static_cast<void**>(__builtin_frame_address(0));
    __asan_report_error(pc, frame, frame, bad, writes ? 1 : 0, size);
  }
}

// Of the heap block that holds this address. It is empty if none does.
inline CallStack allocation_stack(const void* address) {
  CallStack stack{};
  void** const trace = stack.return_addresses.data();
  int thread = 0;
  std::uint64_t kernel_thread = 0;
  if (detects_bad_memory()) {
    stack.depth = __asan_get_alloc_stack(address, trace, CallStack::kDeepest, &thread);
  } else if (detects_races()) {
    stack.depth =
        __tsan_get_alloc_stack(address, trace, CallStack::kDeepest, &thread, &kernel_thread);
  }
  return stack;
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
