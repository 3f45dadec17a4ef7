// Condition variables, of POSIX and C11. They order nothing: their mutexes do.
#include "hooks/locks/mutexes.hpp"
#include "hooks/process.hpp"
#include "hooks/threads/threads.hpp"

REFRACE_NEXT(pthread_cond_init);
REFRACE_NEXT(pthread_cond_destroy);
REFRACE_NEXT(pthread_cond_wait);
REFRACE_NEXT(pthread_cond_timedwait);
REFRACE_NEXT(pthread_cond_clockwait);
REFRACE_NEXT(pthread_cond_signal);
REFRACE_NEXT(pthread_cond_broadcast);

namespace refrace {
namespace {

// Where glibc keeps what pthread_condattr_setclock() chose.
clockid_t clock_of(const pthread_cond_t* condition) {
  constexpr unsigned kMonotonic = 2;
  // Relaxed: that bit never changes, though free-running waiters count themselves beside it.
  return (__atomic_load_n(&condition->__data.__wrefs, __ATOMIC_RELAXED) & kMonotonic) != 0
             ? CLOCK_MONOTONIC
             : CLOCK_REALTIME;
}

template <class Real>
[[gnu::always_inline]] inline int wait_on(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                          Until until, void* pc, Real real) {
  Scheduler* scheduler = before_synchronising(condition, pc);
  if (scheduler == nullptr) return wait_unscheduled(until, real);
  if (!until.is_valid()) return EINVAL;
  cancellation_point();
  check_lock(condition, pc);
  // Only now, since it may be destroyed as soon as its waiters have been notified.
  scheduler->memory().touch(condition, kLockWord, true, pc);
  if (const int error = unlock_for_wait(*scheduler, mutex, pc)) return error;
  // After a signal handler it returns as if spuriously, since it may have missed a notification.
  const Woken woken =
      scheduler->block({condition, pc, until.deadline(), /*may_wake_spuriously=*/true});
  if (const int error = relock_after_wait(*scheduler, mutex, pc)) return error;
  if (woken != Woken::Notified) cancellation_point();
  return woken == Woken::TimedOut ? ETIMEDOUT : 0;
}

[[gnu::always_inline]] inline int untimed_wait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                               void* pc) {
  return wait_on(condition, mutex, {}, pc,
                 [&](const timespec*) { return next_pthread_cond_wait()(condition, mutex); });
}

[[gnu::always_inline]] inline int timed_wait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                             const timespec* until, void* pc) {
  return wait_on(condition, mutex, {clock_of(condition), until}, pc, [&](const timespec* time) {
    return next_pthread_cond_timedwait()(condition, mutex, time);
  });
}

[[gnu::always_inline]] inline int notify(pthread_cond_t* condition, int most, void* pc) {
  Scheduler* scheduler = before_synchronising(condition, pc);
  if (scheduler == nullptr) {
    return (most == 1 ? next_pthread_cond_signal() : next_pthread_cond_broadcast())(condition);
  }
  check_lock(condition, pc);
  scheduler->memory().touch(condition, kLockWord, true, pc);
  const int woken = scheduler->wake(condition, most);
  // With no waiter, glibc makes no locked instruction.
  if (woken != 0) scheduler->memory().drain();
  scheduler->observe({.act = Act::Wake, .address = condition, .pc = pc});
  return 0;
}

[[gnu::always_inline]] inline int initialise(pthread_cond_t* condition,
                                             const pthread_condattr_t* attributes, void* pc) {
  overwrite_lock(condition, pc);
  return on_behalf_of(pc, [&] { return next_pthread_cond_init()(condition, attributes); });
}

[[gnu::always_inline]] inline int destroy(pthread_cond_t* condition, void* pc) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr && scheduler->waiters(condition) != 0) {
    misuse("a condition variable is destroyed while a thread waits on it", pc);
  }
  overwrite_lock(condition, pc);
  return on_behalf_of(pc, [&] { return next_pthread_cond_destroy()(condition); });
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

extern "C" {
int pthread_cond_init(pthread_cond_t* condition, const pthread_condattr_t* attributes) noexcept {
  return initialise(condition, attributes, REFRACE_CALLER);
}
int pthread_cond_destroy(pthread_cond_t* condition) noexcept {
  return destroy(condition, REFRACE_CALLER);
}
int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return untimed_wait(condition, mutex, REFRACE_CALLER);
}
int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                           const timespec* until) {
  return timed_wait(condition, mutex, until, REFRACE_CALLER);
}
int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* until) {
  return wait_on(condition, mutex, {clock, until}, REFRACE_CALLER, [&](const timespec* time) {
    return next_pthread_cond_clockwait()(condition, mutex, clock, time);
  });
}
int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  return notify(condition, 1, REFRACE_CALLER);
}
int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return notify(condition, INT_MAX, REFRACE_CALLER);
}

int cnd_init(cnd_t* condition) {
  return as_c11(initialise(posix(condition), nullptr, REFRACE_CALLER));
}
void cnd_destroy(cnd_t* condition) { destroy(posix(condition), REFRACE_CALLER); }
int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return as_c11(untimed_wait(posix(condition), posix(mutex), REFRACE_CALLER));
}
int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return as_c11(timed_wait(posix(condition), posix(mutex), until, REFRACE_CALLER));
}
int cnd_signal(cnd_t* condition) { return as_c11(notify(posix(condition), 1, REFRACE_CALLER)); }
int cnd_broadcast(cnd_t* condition) {
  return as_c11(notify(posix(condition), INT_MAX, REFRACE_CALLER));
}
}

}  // namespace refrace
