// What the hooks of all kinds of lock share. The C library's own lock holds the state, so that it
// is the same in and out of the scheduler. A scheduled thread never enters a call that would block:
// it tries, and waits in the scheduler.
#pragma once

#include <threads.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "hooks/hook.hpp"
#include "hooks/kernel/time.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {

// Each kind starts with the word that its every use reaches.
inline constexpr std::size_t kLockWord = sizeof(int);

// By which the C library knows a lock's owner.
inline int own_kernel_id() { return this_thread.kernel_id != 0 ? this_thread.kernel_id : getpid(); }

// Runs `call`, and has TSan blame any race in it on the target's line.
template <class Call>
[[gnu::always_inline]] inline int on_behalf_of(void* pc, Call call) {
  if (sanitizer::detects_races()) __tsan_func_entry(pc);
  const int result = call();
  if (sanitizer::detects_races()) __tsan_func_exit();
  return result;
}

[[gnu::always_inline]] inline void check_lock(const volatile void* lock, void* pc) {
  sanitizer::check_access(lock, kLockWord, true, pc);
}

// Initialising or destroying it, which no other use may race with.
[[gnu::always_inline]] inline void overwrite_lock(const volatile void* lock, void* pc) {
  check_lock(lock, pc);
  if (Scheduler* scheduler = current_scheduler()) {
    scheduler->memory().plain(lock, kLockWord, true, pc);
  }
}

inline void note_taken(Scheduler& scheduler, const volatile void* lock, void* pc) {
  scheduler.memory().acquire(lock);
  scheduler.memory().touch(lock, kLockWord, true, pc);
  scheduler.observe({.act = Act::Lock, .address = lock, .pc = pc});
}

inline int note_not_taken(Scheduler& scheduler, const volatile void* lock, int error, void* pc) {
  scheduler.memory().drain();
  scheduler.memory().touch(lock, kLockWord, true, pc);
  scheduler.observe({.act = Act::FailedLock, .address = lock, .pc = pc});
  return error;
}

// Every waiter tries again, so any of them may be the next owner, or a thread that never waited.
inline void hand_on(Scheduler& scheduler, const volatile void* lock, const volatile void* key,
                    void* pc) {
  scheduler.memory().touch(lock, kLockWord, true, pc);
  scheduler.memory().release(key);
  scheduler.wake(lock, INT_MAX);
}

inline void note_given(Scheduler& scheduler, const volatile void* lock, void* pc) {
  scheduler.observe({.act = Act::Unlock, .address = lock, .pc = pc});
}

// glibc's C11 types are its POSIX ones, but it calls from one to the other past our hooks.
constexpr int as_c11(int error) {
  return error == 0           ? thrd_success
         : error == EBUSY     ? thrd_busy
         : error == ETIMEDOUT ? thrd_timedout
         : error == ENOMEM    ? thrd_nomem
                              : thrd_error;
}

}  // namespace refrace
