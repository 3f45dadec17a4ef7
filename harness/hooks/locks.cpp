// Mutexes, read-write locks, spin locks, condition variables and semaphores, of POSIX and C11. A
// scheduled thread never enters a call that would block: it tries, and waits in the scheduler.
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "hooks/hook.hpp"
#include "memory/arena.hpp"
#include "memory/sanitizer.hpp"

REFRACE_NEXT(pthread_mutex_lock);
REFRACE_NEXT(pthread_mutex_trylock);
REFRACE_NEXT(pthread_mutex_timedlock);
REFRACE_NEXT(pthread_mutex_clocklock);
REFRACE_NEXT(pthread_mutex_unlock);
REFRACE_NEXT(pthread_rwlock_rdlock);
REFRACE_NEXT(pthread_rwlock_tryrdlock);
REFRACE_NEXT(pthread_rwlock_timedrdlock);
REFRACE_NEXT(pthread_rwlock_clockrdlock);
REFRACE_NEXT(pthread_rwlock_wrlock);
REFRACE_NEXT(pthread_rwlock_trywrlock);
REFRACE_NEXT(pthread_rwlock_timedwrlock);
REFRACE_NEXT(pthread_rwlock_clockwrlock);
REFRACE_NEXT(pthread_rwlock_unlock);
REFRACE_NEXT(pthread_spin_lock);
REFRACE_NEXT(pthread_spin_trylock);
REFRACE_NEXT(pthread_spin_unlock);
REFRACE_NEXT(pthread_cond_wait);
REFRACE_NEXT(pthread_cond_timedwait);
REFRACE_NEXT(pthread_cond_clockwait);
REFRACE_NEXT(pthread_cond_signal);
REFRACE_NEXT(pthread_cond_broadcast);
REFRACE_NEXT(sem_wait);
REFRACE_NEXT(sem_trywait);
REFRACE_NEXT(sem_timedwait);
REFRACE_NEXT(sem_clockwait);
REFRACE_NEXT(sem_post);

namespace refrace {
namespace {

enum class Waiting : std::uint8_t { Never, Timed, Forever };

// Runs `call`, and has TSan blame any race in it on the target's line.
template <class Call>
[[gnu::always_inline]] inline int on_behalf_of(void* pc, const volatile void* lock, Call call) {
  sanitizer::check_access(lock, 1, true, pc);
  if (sanitizer::detects_races()) __tsan_func_entry(pc);
  const int error = call();
  if (sanitizer::detects_races()) __tsan_func_exit();
  return error;
}

// `attempt` never blocks, and returns EBUSY where `unscheduled` would.
template <class Attempt, class Unscheduled>
[[gnu::always_inline]] inline int take(const volatile void* lock, Waiting waiting, void* pc,
                                       Attempt attempt, Unscheduled unscheduled) {
  Arena::note_lock(lock);
  Scheduler* scheduler = before_synchronising();
  if (scheduler == nullptr) return unscheduled();
  for (;;) {
    const int error = on_behalf_of(pc, lock, attempt);
    if (error != EBUSY || waiting == Waiting::Never) {
      if (error == 0) scheduler->memory().acquire(lock);
      scheduler->observe(
          {.act = error == 0 ? Act::Lock : Act::FailedLock, .address = lock, .pc = pc});
      return error;
    }
    const Nanoseconds deadline = waiting == Waiting::Timed ? scheduler->now() + kSecond : kNever;
    if (scheduler->block({lock, pc, deadline}) == Woken::TimedOut) return ETIMEDOUT;
  }
}

template <class Unlock>
[[gnu::always_inline]] inline int give(const volatile void* lock, void* pc, Unlock unlock) {
  Scheduler* scheduler = before_synchronising();
  if (scheduler == nullptr) return unlock();
  const int error = on_behalf_of(pc, lock, unlock);
  scheduler->memory().release(lock);
  scheduler->wake(lock, INT_MAX);
  scheduler->observe({.act = Act::Unlock, .address = lock, .pc = pc});
  return error;
}

template <class Unscheduled>
[[gnu::always_inline]] inline int take_mutex(pthread_mutex_t* mutex, Waiting waiting, void* pc,
                                             Unscheduled unscheduled) {
  const auto attempt = [&] {
    const int error = next_pthread_mutex_trylock()(mutex);
    // Only the calls that wait tell an error-checking mutex's owner of its mistake.
    const bool own = error == EBUSY && waiting != Waiting::Never &&
                     (mutex->__data.__kind & 3) == PTHREAD_MUTEX_ERRORCHECK &&
                     mutex->__data.__owner == gettid();
    return own ? EDEADLK : error;
  };
  return take(mutex, waiting, pc, attempt, unscheduled);
}

template <class Unscheduled>
[[gnu::always_inline]] inline int wait_on(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                          Waiting waiting, void* pc, Unscheduled unscheduled) {
  Scheduler* scheduler = before_synchronising();
  if (scheduler == nullptr) return unscheduled();
  sanitizer::check_access(condition, 1, true, pc);
  // Not give(): no other thread may run between the unlock and the wait.
  next_pthread_mutex_unlock()(mutex);
  scheduler->memory().release(mutex);
  scheduler->wake(mutex, INT_MAX);
  const Nanoseconds deadline = waiting == Waiting::Timed ? scheduler->now() + kSecond : kNever;
  const bool woken = scheduler->block({condition, pc, deadline, true}) != Woken::TimedOut;
  take_mutex(mutex, Waiting::Forever, pc, [] { return 0; });
  return woken ? 0 : ETIMEDOUT;
}

template <class Unscheduled>
[[gnu::always_inline]] inline int notify(pthread_cond_t* condition, int most, void* pc,
                                         Unscheduled unscheduled) {
  Scheduler* scheduler = before_synchronising();
  if (scheduler == nullptr) return unscheduled();
  sanitizer::check_access(condition, 1, true, pc);
  scheduler->wake(condition, most);
  scheduler->observe({.act = Act::Wake, .address = condition, .pc = pc});
  return 0;
}

// Semaphores report through errno.
template <class Unscheduled>
[[gnu::always_inline]] inline int take_semaphore(sem_t* semaphore, Waiting waiting, void* pc,
                                                 Unscheduled unscheduled) {
  const int error = take(
      semaphore, waiting, pc,
      [&] { return next_sem_trywait()(semaphore) == 0 ? 0
                   : errno == EAGAIN                  ? EBUSY
                                                      : errno; },
      [&] { return unscheduled() == 0 ? 0 : errno; });
  if (error != 0) errno = error == EBUSY ? EAGAIN : error;
  return error == 0 ? 0 : -1;
}

int as_c11(int error) {
  return error == 0           ? thrd_success
         : error == EBUSY     ? thrd_busy
         : error == ETIMEDOUT ? thrd_timedout
                              : thrd_error;
}

// glibc's C11 types are its POSIX ones, but it calls from one to the other past our hooks.
pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define REFRACE_WAITING_HOOK(name, parameters, arguments, helper, ...)                   \
  extern "C" int name parameters {                                                       \
    return helper(__VA_ARGS__, REFRACE_CALLER, [&] { return next_##name() arguments; }); \
  }
#define REFRACE_LOCK_HOOK(name, parameters, arguments, attempt, waiting)       \
  extern "C" int name parameters {                                             \
    return take(                                                               \
        lock, waiting, REFRACE_CALLER, [&] { return next_##attempt()(lock); }, \
        [&] { return next_##name() arguments; });                              \
  }
#define REFRACE_UNLOCK_HOOK(name, Lock)                                     \
  extern "C" int name(Lock* lock) noexcept {                                \
    return give(lock, REFRACE_CALLER, [&] { return next_##name()(lock); }); \
  }
#define REFRACE_RWLOCK_HOOKS(mode)                                                              \
  REFRACE_LOCK_HOOK(pthread_rwlock_##mode, (pthread_rwlock_t * lock) noexcept, (lock),          \
                    pthread_rwlock_try##mode, Waiting::Forever)                                 \
  REFRACE_LOCK_HOOK(pthread_rwlock_try##mode, (pthread_rwlock_t * lock) noexcept, (lock),       \
                    pthread_rwlock_try##mode, Waiting::Never)                                   \
  REFRACE_LOCK_HOOK(pthread_rwlock_timed##mode,                                                 \
                    (pthread_rwlock_t * lock, const timespec* until) noexcept, (lock, until),   \
                    pthread_rwlock_try##mode, Waiting::Timed)                                   \
  REFRACE_LOCK_HOOK(pthread_rwlock_clock##mode,                                                 \
                    (pthread_rwlock_t * lock, clockid_t clock, const timespec* until) noexcept, \
                    (lock, clock, until), pthread_rwlock_try##mode, Waiting::Timed)
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
REFRACE_WAITING_HOOK(pthread_mutex_lock, (pthread_mutex_t* m) noexcept, (m),
                     take_mutex, m, Waiting::Forever)
REFRACE_WAITING_HOOK(pthread_mutex_trylock, (pthread_mutex_t* m) noexcept, (m),
                     take_mutex, m, Waiting::Never)
REFRACE_WAITING_HOOK(pthread_mutex_timedlock, (pthread_mutex_t* m, const timespec* t) noexcept,
                     (m, t), take_mutex, m, Waiting::Timed)
REFRACE_WAITING_HOOK(pthread_mutex_clocklock,
                     (pthread_mutex_t* m, clockid_t k, const timespec* t) noexcept, (m, k, t),
                     take_mutex, m, Waiting::Timed)
REFRACE_UNLOCK_HOOK(pthread_mutex_unlock, pthread_mutex_t)

REFRACE_RWLOCK_HOOKS(rdlock)
REFRACE_RWLOCK_HOOKS(wrlock)
REFRACE_UNLOCK_HOOK(pthread_rwlock_unlock, pthread_rwlock_t)

REFRACE_LOCK_HOOK(pthread_spin_lock, (pthread_spinlock_t* lock) noexcept, (lock),
                  pthread_spin_trylock, Waiting::Forever)
REFRACE_LOCK_HOOK(pthread_spin_trylock, (pthread_spinlock_t* lock) noexcept, (lock),
                  pthread_spin_trylock, Waiting::Never)
REFRACE_UNLOCK_HOOK(pthread_spin_unlock, pthread_spinlock_t)

REFRACE_WAITING_HOOK(pthread_cond_wait, (pthread_cond_t* c, pthread_mutex_t* m), (c, m),
                     wait_on, c, m, Waiting::Forever)
REFRACE_WAITING_HOOK(pthread_cond_timedwait,
                     (pthread_cond_t* c, pthread_mutex_t* m, const timespec* t), (c, m, t),
                     wait_on, c, m, Waiting::Timed)
REFRACE_WAITING_HOOK(pthread_cond_clockwait,
                     (pthread_cond_t* c, pthread_mutex_t* m, clockid_t k, const timespec* t),
                     (c, m, k, t), wait_on, c, m, Waiting::Timed)
REFRACE_WAITING_HOOK(pthread_cond_signal, (pthread_cond_t* c) noexcept, (c), notify, c, 1)
REFRACE_WAITING_HOOK(pthread_cond_broadcast, (pthread_cond_t* c) noexcept, (c), notify, c, INT_MAX)

REFRACE_WAITING_HOOK(sem_wait, (sem_t* s), (s), take_semaphore, s, Waiting::Forever)
REFRACE_WAITING_HOOK(sem_trywait, (sem_t* s) noexcept, (s), take_semaphore, s, Waiting::Never)
REFRACE_WAITING_HOOK(sem_timedwait, (sem_t* s, const timespec* t), (s, t),
                     take_semaphore, s, Waiting::Timed)
REFRACE_WAITING_HOOK(sem_clockwait, (sem_t* s, clockid_t k, const timespec* t), (s, k, t),
                     take_semaphore, s, Waiting::Timed)
REFRACE_UNLOCK_HOOK(sem_post, sem_t)
// clang-format on

extern "C" {
int mtx_lock(mtx_t* mutex) { return as_c11(pthread_mutex_lock(posix(mutex))); }
int mtx_trylock(mtx_t* mutex) { return as_c11(pthread_mutex_trylock(posix(mutex))); }
int mtx_unlock(mtx_t* mutex) { return as_c11(pthread_mutex_unlock(posix(mutex))); }
int mtx_timedlock(mtx_t* mutex, const timespec* until) {
  return as_c11(pthread_mutex_timedlock(posix(mutex), until));
}
int cnd_signal(cnd_t* condition) { return as_c11(pthread_cond_signal(posix(condition))); }
int cnd_broadcast(cnd_t* condition) { return as_c11(pthread_cond_broadcast(posix(condition))); }
int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return as_c11(pthread_cond_wait(posix(condition), posix(mutex)));
}
int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return as_c11(pthread_cond_timedwait(posix(condition), posix(mutex), until));
}
}

}  // namespace refrace
