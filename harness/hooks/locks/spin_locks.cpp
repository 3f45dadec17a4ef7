// POSIX spin locks, which do not know their owners.
#include <pthread.h>

#include "hooks/locks/held_locks.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/process.hpp"
#include "memory/arena.hpp"

REFRACE_NEXT(pthread_spin_init);
REFRACE_NEXT(pthread_spin_destroy);
REFRACE_NEXT(pthread_spin_lock);
REFRACE_NEXT(pthread_spin_trylock);
REFRACE_NEXT(pthread_spin_unlock);

namespace refrace {
namespace {

[[gnu::always_inline]] inline int attempt(pthread_spinlock_t* lock, void* pc) {
  check_lock(lock, pc);
  return on_behalf_of(pc, [&] { return next_pthread_spin_trylock()(lock); });
}

[[gnu::always_inline]] inline int take(pthread_spinlock_t* lock, bool waits, void* pc) {
  Arena::note_lock(lock);
  Scheduler* scheduler = before_synchronising(lock, pc);
  if (scheduler == nullptr) {
    if (const int error = (waits ? next_pthread_spin_lock() : next_pthread_spin_trylock())(lock)) {
      return error;
    }
  } else {
    while (attempt(lock, pc) != 0) {
      if (!waits) return note_not_taken(*scheduler, lock, EBUSY, pc);
      scheduler->block({.address = lock, .pc = pc, .only_tries_again = true});
    }
    note_taken(*scheduler, lock, pc);
  }
  note_held({lock, HeldLock::Kind::Spin, false, pc});
  return 0;
}

// The note may be of an earlier lock at this address, which was freed while it was held.
bool is_locked(pthread_spinlock_t* lock) {
  if (!is_noted_as_held(lock)) return false;
  if (next_pthread_spin_trylock()(lock) != 0) return true;
  next_pthread_spin_unlock()(lock);
  return false;
}

}  // namespace

extern "C" {
int pthread_spin_lock(pthread_spinlock_t* lock) noexcept {
  return take(lock, true, REFRACE_CALLER);
}

int pthread_spin_trylock(pthread_spinlock_t* lock) noexcept {
  return take(lock, false, REFRACE_CALLER);
}

int pthread_spin_unlock(pthread_spinlock_t* lock) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_synchronising(lock, pc);
  const bool was_held = forget_held(lock);
  if (scheduler == nullptr) return next_pthread_spin_unlock()(lock);
  check_lock(lock, pc);
  if (!was_held) misuse("a thread unlocks a spin lock that it does not hold", pc);
  hand_on(*scheduler, lock, lock, pc);
  const int error = on_behalf_of(pc, [&] { return next_pthread_spin_unlock()(lock); });
  note_given(*scheduler, lock, pc);
  return error;
}

int pthread_spin_init(pthread_spinlock_t* lock, int shared) noexcept {
  void* pc = REFRACE_CALLER;
  overwrite_lock(lock, pc);
  return on_behalf_of(pc, [&] { return next_pthread_spin_init()(lock, shared); });
}

int pthread_spin_destroy(pthread_spinlock_t* lock) noexcept {
  void* pc = REFRACE_CALLER;
  check_lock(lock, pc);
  if (current_scheduler() != nullptr && is_locked(lock)) {
    misuse("a spin lock is destroyed while it is locked", pc);
  }
  overwrite_lock(lock, pc);
  return on_behalf_of(pc, [&] { return next_pthread_spin_destroy()(lock); });
}
}

}  // namespace refrace
