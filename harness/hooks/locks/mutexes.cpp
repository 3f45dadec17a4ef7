// Mutexes of every kind, of POSIX and C11.
#include "hooks/locks/mutexes.hpp"

#include <linux/futex.h>

#include "hooks/locks/held_locks.hpp"
#include "hooks/process.hpp"
#include "memory/arena.hpp"

REFRACE_NEXT(pthread_mutex_init);
REFRACE_NEXT(pthread_mutex_destroy);
REFRACE_NEXT(pthread_mutex_lock);
REFRACE_NEXT(pthread_mutex_trylock);
REFRACE_NEXT(pthread_mutex_timedlock);
REFRACE_NEXT(pthread_mutex_clocklock);
REFRACE_NEXT(pthread_mutex_unlock);

namespace refrace {
namespace {

// What glibc keeps in a mutex.
class MutexState {
 public:
  explicit MutexState(pthread_mutex_t* mutex) : data_(mutex->__data) {}

  bool is_destroyed() const { return data_.__kind == -1; }
  bool is_robust() const { return (data_.__kind & kRobust) != 0; }
  bool checks_errors() const { return type() == PTHREAD_MUTEX_ERRORCHECK; }
  bool refuses_strangers() const {
    return checks_errors() || type() == PTHREAD_MUTEX_RECURSIVE || is_robust();
  }
  bool is_unrecoverable() const { return is_robust() && data_.__owner == kUnrecoverable; }
  int owner() const {
    return (data_.__kind & (kRobust | kInheritsPriority)) != 0 ? data_.__lock & FUTEX_TID_MASK
                                                               : data_.__owner;
  }
  // It counts the owner, and those in a condition wait.
  unsigned& users() { return data_.__nusers; }
  bool is_in_use() const { return owner() != 0 || (!is_robust() && data_.__nusers != 0); }

  // The field is only a hint of how long an adaptive mutex should spin.
  void mark_initialised_by_call() { data_.__spins = 1; }
  bool was_initialised_by_call() const { return data_.__spins != 0; }

  // With priority inheritance the kernel writes the id, and knows nothing of fibers.
  void correct_owner() { data_.__lock = (data_.__lock & ~FUTEX_TID_MASK) | own_kernel_id(); }
  void make_consistent() { data_.__owner = own_kernel_id(); }
  void mark_owner_dead() { data_.__lock = FUTEX_OWNER_DIED; }

 private:
  static constexpr int kRobust = 16;
  static constexpr int kInheritsPriority = 32;
  static constexpr int kUnrecoverable = INT_MAX - 1;

  int type() const { return data_.__kind & 3; }

  __pthread_mutex_s& data_;
};

[[gnu::always_inline]] inline int attempt(pthread_mutex_t* mutex, void* pc) {
  check_lock(mutex, pc);
  MutexState state(mutex);
  // glibc's trylock would leave it locked.
  if (state.is_unrecoverable()) return ENOTRECOVERABLE;
  const int error = on_behalf_of(pc, [&] { return next_pthread_mutex_trylock()(mutex); });
  if (error == EOWNERDEAD) state.correct_owner();
  return error;
}

[[gnu::always_inline]] inline int conclude(Scheduler& scheduler, pthread_mutex_t* mutex, int error,
                                           void* pc) {
  if (error != 0 && error != EOWNERDEAD) return note_not_taken(scheduler, mutex, error, pc);
  const MutexState state(mutex);
  note_held({mutex, state.is_robust() ? HeldLock::Kind::Robust : HeldLock::Kind::Exclusive,
             !state.was_initialised_by_call(), pc});
  note_taken(scheduler, mutex, pc);
  return error;
}

// Returns EBUSY if the mutex is worth another try.
int wait_for_mutex(Scheduler& scheduler, pthread_mutex_t* mutex, Until until, void* pc) {
  const MutexState state(mutex);
  if (state.checks_errors() && state.owner() == own_kernel_id()) return EDEADLK;
  if (!until.is_valid()) return EINVAL;
  return scheduler.block({.address = mutex,
                          .pc = pc,
                          .deadline = until.deadline(),
                          .awaits = state.owner(),
                          .only_tries_again = true}) == Woken::TimedOut
             ? ETIMEDOUT
             : EBUSY;
}

[[gnu::always_inline]] inline int take(Scheduler& scheduler, pthread_mutex_t* mutex, Until until,
                                       void* pc) {
  int error = attempt(mutex, pc);
  while (error == EBUSY && (error = wait_for_mutex(scheduler, mutex, until, pc)) == EBUSY) {
    error = attempt(mutex, pc);
  }
  return conclude(scheduler, mutex, error, pc);
}

[[gnu::always_inline]] inline int give(Scheduler& scheduler, pthread_mutex_t* mutex,
                                       const char* cause_if_not_held, void* pc) {
  check_lock(mutex, pc);
  const MutexState state(mutex);
  // Not left to the real call, before which TSan would release.
  if (state.owner() != own_kernel_id()) [[unlikely]] {
    scheduler.memory().touch(mutex, kLockWord, false, pc);
    if (!state.refuses_strangers()) misuse(cause_if_not_held, pc);
    return state.is_destroyed() ? EINVAL : EPERM;
  }
  forget_held(mutex);
  hand_on(scheduler, mutex, mutex, pc);
  return on_behalf_of(pc, [&] { return next_pthread_mutex_unlock()(mutex); });
}

template <class Real>
[[gnu::always_inline]] inline int lock(pthread_mutex_t* mutex, Until until, void* pc, Real real) {
  Arena::note_lock(mutex);
  Scheduler* scheduler = before_synchronising(mutex, pc);
  if (scheduler == nullptr) return wait_unscheduled(until, real);
  return until.has_valid_clock() ? take(*scheduler, mutex, until, pc) : EINVAL;
}

[[gnu::always_inline]] inline int lock(pthread_mutex_t* mutex, void* pc) {
  return lock(mutex, {}, pc, [&](const timespec*) { return next_pthread_mutex_lock()(mutex); });
}

[[gnu::always_inline]] inline int timed_lock(pthread_mutex_t* mutex, const timespec* until,
                                             void* pc) {
  return lock(mutex, {CLOCK_REALTIME, until}, pc,
              [&](const timespec* time) { return next_pthread_mutex_timedlock()(mutex, time); });
}

[[gnu::always_inline]] inline int try_lock(pthread_mutex_t* mutex, void* pc) {
  Arena::note_lock(mutex);
  Scheduler* scheduler = before_synchronising(mutex, pc);
  if (scheduler == nullptr) return next_pthread_mutex_trylock()(mutex);
  return conclude(*scheduler, mutex, attempt(mutex, pc), pc);
}

[[gnu::always_inline]] inline int unlock(pthread_mutex_t* mutex, void* pc) {
  Scheduler* scheduler = before_synchronising(mutex, pc);
  if (scheduler == nullptr) {
    forget_held(mutex);
    return next_pthread_mutex_unlock()(mutex);
  }
  const int error = give(*scheduler, mutex, "a thread unlocks a mutex that it does not hold", pc);
  if (error == 0) note_given(*scheduler, mutex, pc);
  return error;
}

[[gnu::always_inline]] inline int initialise(pthread_mutex_t* mutex,
                                             const pthread_mutexattr_t* attributes, void* pc) {
  overwrite_lock(mutex, pc);
  const int error = on_behalf_of(pc, [&] { return next_pthread_mutex_init()(mutex, attributes); });
  if (error == 0) MutexState(mutex).mark_initialised_by_call();
  return error;
}

[[gnu::always_inline]] inline int destroy(pthread_mutex_t* mutex, void* pc) {
  check_lock(mutex, pc);
  if (current_scheduler() != nullptr && MutexState(mutex).is_in_use()) {
    misuse(MutexState(mutex).owner() != 0
               ? "a mutex is destroyed while it is locked"
               : "a mutex is destroyed while a condition wait is using it",
           pc);
  }
  overwrite_lock(mutex, pc);
  return on_behalf_of(pc, [&] { return next_pthread_mutex_destroy()(mutex); });
}

pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }

}  // namespace

int unlock_for_wait(Scheduler& scheduler, pthread_mutex_t* mutex, void* pc) {
  const int error =
      give(scheduler, mutex, "a thread waits on a condition without holding the mutex", pc);
  if (error == 0) ++MutexState(mutex).users();
  return error;
}

int relock_after_wait(Scheduler& scheduler, pthread_mutex_t* mutex, void* pc) {
  before_synchronising(mutex, pc);
  const int error = take(scheduler, mutex, {}, pc);
  --MutexState(mutex).users();
  return error;
}

void abandon_robust_mutex(Scheduler& scheduler, pthread_mutex_t* mutex) {
  MutexState state(mutex);
  if (!state.is_robust() || state.owner() != own_kernel_id()) return;
  // Or the unlock, which takes it off the thread's list, would make it unrecoverable.
  state.make_consistent();
  next_pthread_mutex_unlock()(mutex);
  if (state.owner() != 0) return;
  state.mark_owner_dead();
  scheduler.memory().release(mutex);
  scheduler.wake(mutex, INT_MAX);
}

extern "C" {
int pthread_mutex_init(pthread_mutex_t* mutex, const pthread_mutexattr_t* attributes) noexcept {
  return initialise(mutex, attributes, REFRACE_CALLER);
}
int pthread_mutex_destroy(pthread_mutex_t* mutex) noexcept {
  return destroy(mutex, REFRACE_CALLER);
}
int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  note_entry([&] { return reinterpret_cast<std::uintptr_t>(mutex); });
  return lock(mutex, REFRACE_CALLER);
}
int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  note_entry([&] { return reinterpret_cast<std::uintptr_t>(mutex); });
  return try_lock(mutex, REFRACE_CALLER);
}
int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* until) noexcept {
  return timed_lock(mutex, until, REFRACE_CALLER);
}
int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                            const timespec* until) noexcept {
  return lock(mutex, {clock, until}, REFRACE_CALLER, [&](const timespec* time) {
    return next_pthread_mutex_clocklock()(mutex, clock, time);
  });
}
int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept { return unlock(mutex, REFRACE_CALLER); }

int mtx_init(mtx_t* mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  if ((type & ~mtx_timed) == mtx_recursive) {
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  }
  return as_c11(initialise(posix(mutex), &attributes, REFRACE_CALLER));
}
void mtx_destroy(mtx_t* mutex) { destroy(posix(mutex), REFRACE_CALLER); }
int mtx_lock(mtx_t* mutex) { return as_c11(lock(posix(mutex), REFRACE_CALLER)); }
int mtx_trylock(mtx_t* mutex) { return as_c11(try_lock(posix(mutex), REFRACE_CALLER)); }
int mtx_timedlock(mtx_t* mutex, const timespec* until) {
  return as_c11(timed_lock(posix(mutex), until, REFRACE_CALLER));
}
int mtx_unlock(mtx_t* mutex) { return as_c11(unlock(posix(mutex), REFRACE_CALLER)); }
}

}  // namespace refrace
