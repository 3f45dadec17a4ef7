// What every hook starts with. A worker defines these functions itself, so that calls from shared
// libraries reach them too. See docs/architecture.md.
#pragma once

#include <dlfcn.h>

#include "sched/scheduler.hpp"
#include "sched/this_thread.hpp"

#define REFRACE_CALLER __builtin_return_address(0)

// Defines next_NAME(), which gives the sanitizer's interceptor if it has one, and else libc's
// function. Hooks can run before any initialiser has, so it is looked up on first use.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define REFRACE_NEXT(name)                                                                   \
  extern "C" [[gnu::weak]] decltype(name) __interceptor_##name;                              \
  static auto next_##name() {                                                                \
    static constinit void* found = nullptr;                                                  \
    return reinterpret_cast<decltype(&name)>(                                                \
        ::refrace::find_next(found, reinterpret_cast<void*>(&__interceptor_##name), #name)); \
  }                                                                                          \
  static_assert(true, "takes the semicolon")
// NOLINTEND(bugprone-macro-parentheses)

namespace refrace {

inline void* find_next(void*& found, void* interceptor, const char* name) {
  if (interceptor != nullptr) return interceptor;
  // Relaxed: every thread that stores, stores the same value.
  void* function = __atomic_load_n(&found, __ATOMIC_RELAXED);
  if (function == nullptr) {
    function = dlsym(RTLD_NEXT, name);
    __atomic_store_n(&found, function, __ATOMIC_RELAXED);
  }
  return function;
}

// Null on a thread that runs freely.
inline Scheduler* current_scheduler() {
  return this_thread.scheduled != nullptr ? this_thread.scheduled->scheduler : nullptr;
}

// Only for the function that the target calls, or one that is inlined into it. `arguments` gives a
// digest of those that are in registers which a call need not preserve.
template <class Digest>
[[gnu::always_inline]] inline void note_entry([[maybe_unused]] Digest arguments) {
#ifdef __x86_64__
  // Makes the function save rbx and r12 to r15, just beneath its frame pointer.
  __builtin_unwind_init();
  constexpr std::size_t kSavedBytes = 5 * sizeof(void*);
  // A coroutine's stack may be anywhere.
  constexpr std::size_t kDeepest = std::size_t{1} << 20;
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || scheduler->watcher() == nullptr) return;
  const auto* bottom = static_cast<const std::byte*>(__builtin_frame_address(0)) - kSavedBytes;
  const std::size_t size = reinterpret_cast<std::uintptr_t>(scheduler->memory().stack_top()) -
                           reinterpret_cast<std::uintptr_t>(bottom);
  if (size < kDeepest)
    scheduler->watcher()->is_entering({REFRACE_CALLER, arguments(), {bottom, size}});
#endif
}

// The point before an act of synchronisation. Returns the scheduler, if the thread has one.
inline Scheduler* before_synchronising(const volatile void* address = nullptr, void* pc = nullptr) {
  ++this_thread.synchronisations;
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr) {
    scheduler->intend(address, pc);
    scheduler->step();
  } else if (this_thread.on_free_step != nullptr) {
    this_thread.on_free_step();
  }
  return scheduler;
}

}  // namespace refrace
