// POSIX semaphores. Each post happens before each later wait that succeeds.
#include <semaphore.h>

#include "hooks/kernel/system_call.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/process.hpp"

REFRACE_NEXT(sem_init);
REFRACE_NEXT(sem_destroy);
REFRACE_NEXT(sem_wait);
REFRACE_NEXT(sem_trywait);
REFRACE_NEXT(sem_timedwait);
REFRACE_NEXT(sem_clockwait);
REFRACE_NEXT(sem_post);
REFRACE_NEXT(sem_getvalue);

namespace refrace {
namespace {

// Returns an error number, and leaves errno alone.
[[gnu::always_inline]] inline int attempt(sem_t* semaphore, void* pc) {
  check_lock(semaphore, pc);
  const int saved = errno;
  const int result = on_behalf_of(pc, [&] { return next_sem_trywait()(semaphore); });
  return result == 0 ? 0 : std::exchange(errno, saved);
}

int conclude(Scheduler& scheduler, sem_t* semaphore, int error, void* pc) {
  if (error != 0) return failed(note_not_taken(scheduler, semaphore, error, pc));
  note_taken(scheduler, semaphore, pc);
  return 0;
}

template <class Real>
[[gnu::always_inline]] inline int take(sem_t* semaphore, Until until, void* pc, Real real) {
  Scheduler* scheduler = before_synchronising(semaphore, pc);
  if (scheduler == nullptr) {
    const auto with_error = [&](const timespec* time) { return real(time) == 0 ? 0 : errno; };
    return wait_unscheduled(until, with_error) == 0 ? 0 : -1;
  }
  if (!until.is_valid()) return failed(EINVAL);
  int error = attempt(semaphore, pc);
  while (error == EAGAIN) {
    const Woken woken = wait_virtually({semaphore, pc, until.deadline()});
    error = woken == Woken::TimedOut ? ETIMEDOUT
            : woken == Woken::Interrupted && !restarts_after_signal(until.time != nullptr)
                ? EINTR
                : attempt(semaphore, pc);
  }
  return conclude(*scheduler, semaphore, error, pc);
}

}  // namespace

extern "C" {
int sem_wait(sem_t* semaphore) {
  return take(semaphore, {}, REFRACE_CALLER,
              [&](const timespec*) { return next_sem_wait()(semaphore); });
}

int sem_timedwait(sem_t* semaphore, const timespec* until) {
  return take(semaphore, {CLOCK_REALTIME, until}, REFRACE_CALLER,
              [&](const timespec* time) { return next_sem_timedwait()(semaphore, time); });
}

int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* until) {
  return take(semaphore, {clock, until}, REFRACE_CALLER, [&](const timespec* time) {
    const int result = next_sem_clockwait()(semaphore, clock, time);
    // TSan may have no interceptor for it.
    if (result == 0) sanitizer::acquire(semaphore);
    return result;
  });
}

int sem_trywait(sem_t* semaphore) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_synchronising(semaphore, pc);
  if (scheduler == nullptr) return next_sem_trywait()(semaphore);
  return conclude(*scheduler, semaphore, attempt(semaphore, pc), pc);
}

int sem_post(sem_t* semaphore) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_synchronising(semaphore, pc);
  if (scheduler == nullptr) return next_sem_post()(semaphore);
  check_lock(semaphore, pc);
  if (on_behalf_of(pc, [&] { return next_sem_post()(semaphore); }) != 0) return -1;
  hand_on(*scheduler, semaphore, semaphore, pc);
  note_given(*scheduler, semaphore, pc);
  return 0;
}

// It acquires, as it does for TSan.
int sem_getvalue(sem_t* semaphore, int* value) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_synchronising(semaphore, pc);
  if (scheduler == nullptr) return next_sem_getvalue()(semaphore, value);
  check_lock(semaphore, pc);
  const int result = on_behalf_of(pc, [&] { return next_sem_getvalue()(semaphore, value); });
  scheduler->memory().acquire(semaphore);
  scheduler->memory().touch(semaphore, kLockWord, false, pc);
  scheduler->observe({.act = Act::Poll, .address = semaphore, .pc = pc});
  return result;
}

int sem_init(sem_t* semaphore, int shared, unsigned value) noexcept {
  void* pc = REFRACE_CALLER;
  overwrite_lock(semaphore, pc);
  return on_behalf_of(pc, [&] { return next_sem_init()(semaphore, shared, value); });
}

int sem_destroy(sem_t* semaphore) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr && scheduler->waiters(semaphore) != 0) {
    misuse("a semaphore is destroyed while a thread waits on it", pc);
  }
  overwrite_lock(semaphore, pc);
  return on_behalf_of(pc, [&] { return next_sem_destroy()(semaphore); });
}
}

}  // namespace refrace
