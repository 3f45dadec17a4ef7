// One-time initialisation: pthread_once, C11's call_once and the guards of function-local statics.
// The real functions would block while another thread runs the initialiser, so we wait that out
// in the scheduler first.
#include <pthread.h>
#include <threads.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <vector>

#include "hooks/hook.hpp"

REFRACE_NEXT(pthread_once);

// Not weak aliases in TSan, unlike its other interceptors, so the build renames them.
extern "C" {
[[gnu::weak]] int real__cxa_guard_acquire(std::int64_t* guard);
[[gnu::weak]] void real__cxa_guard_release(std::int64_t* guard);
[[gnu::weak]] void real__cxa_guard_abort(std::int64_t* guard);
}

namespace refrace {
namespace {

// Only scheduled threads touch it, one at a time.
std::vector<const void*>& running_initialisers() {
  static auto* running = new std::vector<const void*>;
  return *running;
}

bool is_running(const void* flag) { return std::ranges::count(running_initialisers(), flag) != 0; }

void acquire_from(const void* flag) { current_scheduler()->memory().acquire(flag); }

void enter(const void* flag, void* pc) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr) return;
  scheduler->step();
  while (is_running(flag)) scheduler->block({flag, pc});
  running_initialisers().push_back(flag);
  scheduler->count_initialiser(1);
  scheduler->observe({.act = Act::Once, .address = flag, .pc = pc});
  acquire_from(flag);
}

void leave(const void* flag) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || std::erase(running_initialisers(), flag) == 0) return;
  scheduler->count_initialiser(-1);
  scheduler->wake(flag, INT_MAX);
  scheduler->memory().release(flag);
}

template <class Function>
Function* guard_function(Function* renamed, void*& found, const char* name) {
  return reinterpret_cast<Function*>(find_next(found, reinterpret_cast<void*>(renamed), name));
}

}  // namespace

extern "C" int pthread_once(pthread_once_t* flag, void (*initialise)()) {
  // The unwinder asks at every stack trace, also in the middle of a sanitizer's report, where no
  // other thread must run. Once it is done there is nothing to schedule.
  if (current_scheduler() != nullptr && *flag != PTHREAD_ONCE_INIT && !is_running(flag)) {
    acquire_from(flag);
    return next_pthread_once()(flag, initialise);
  }
  enter(flag, REFRACE_CALLER);
  // std::call_once lets the initialiser throw.
  const struct Leaving {
    const void* flag;
    ~Leaving() { leave(flag); }
  } leaving{flag};
  return next_pthread_once()(flag, initialise);
}

extern "C" void call_once(once_flag* flag, void (*initialise)()) {
  pthread_once(reinterpret_cast<pthread_once_t*>(flag), initialise);
}

extern "C" int __cxa_guard_acquire(std::int64_t* guard) {
  static constinit void* found = nullptr;
  enter(guard, REFRACE_CALLER);
  const int first = guard_function(real__cxa_guard_acquire, found, __func__)(guard);
  if (first == 0) leave(guard);
  return first;
}

extern "C" void __cxa_guard_release(std::int64_t* guard) {
  static constinit void* found = nullptr;
  guard_function(real__cxa_guard_release, found, __func__)(guard);
  leave(guard);
  // Later threads see the guard through an inline acquire load, of a store that we could not hook.
  if (Scheduler* scheduler = current_scheduler()) {
    scheduler->observe({.act = Act::Store,
                        .order = Order::Release,
                        .size = 1,
                        .address = guard,
                        .pc = REFRACE_CALLER,
                        .before = 0,
                        .after = 1});
  }
}

extern "C" void __cxa_guard_abort(std::int64_t* guard) {
  static constinit void* found = nullptr;
  guard_function(real__cxa_guard_abort, found, __func__)(guard);
  leave(guard);
}

}  // namespace refrace
