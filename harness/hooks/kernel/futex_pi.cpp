// Futexes with priority inheritance. Priorities mean nothing here: what matters is that the kernel
// writes the owner's id into the word, and hands the lock straight to a waiter.
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "hooks/kernel/futex.hpp"

namespace refrace {
namespace {

using detail::AtomicOperation;

std::uint32_t owner_of(const Futex& lock) { return lock.read() & FUTEX_TID_MASK; }
bool is_own(const Futex& lock) { return owner_of(lock) == static_cast<std::uint32_t>(gettid()); }

int waiters_of(const Futex& lock) { return lock.scheduler().waiters(lock.key().address); }

void give_to(const Futex& lock, std::uint32_t thread, bool has_waiters) {
  const std::uint32_t flags = (lock.read() & FUTEX_OWNER_DIED) | (has_waiters ? FUTEX_WAITERS : 0);
  lock.update(AtomicOperation::Exchange, thread | flags);
}

// The kernel's id of the waiter that it wakes, or 0 if there is none.
std::uint32_t wake_one(const Futex& futex) {
  const std::optional<ThreadId> woken = futex.scheduler().wake_one(futex.key());
  return woken ? futex.scheduler().identities()[*woken].kernel_id : 0;
}

bool exists(Scheduler& scheduler, std::uint32_t thread) {
  return std::ranges::count(scheduler.identities(), thread, &Identity::kernel_id) != 0 ||
         real_system_call(SYS_tgkill, getpid(), thread, 0) == 0;
}

// The hand-over was another thread's write, which this thread has now seen.
long acquired(const Futex& lock) {
  lock.update(AtomicOperation::Or, 0);
  return 0;
}

}  // namespace

long try_lock_pi(const Futex& lock) {
  const Scheduler::Indivisible indivisible(lock.scheduler());
  if (is_own(lock)) return -EDEADLK;
  if (owner_of(lock) == 0) {
    give_to(lock, gettid(), waiters_of(lock) != 0);
    return 0;
  }
  lock.update(AtomicOperation::Or, FUTEX_WAITERS);
  return exists(lock.scheduler(), owner_of(lock)) ? -EAGAIN : -ESRCH;
}

long lock_pi(const Futex& lock, Nanoseconds deadline) {
  for (;;) {
    if (const long result = try_lock_pi(lock); result != -EAGAIN) return result;
    const Woken woken = lock.wait(deadline, false);
    if (is_own(lock)) return acquired(lock);
    if (woken == Woken::TimedOut) return -ETIMEDOUT;
  }
}

long unlock_pi(const Futex& lock) {
  if (!is_own(lock)) return -EPERM;
  {
    const Scheduler::Indivisible indivisible(lock.scheduler());
    const std::uint32_t next = wake_one(lock);
    lock.update(AtomicOperation::Exchange, next != 0 ? next | FUTEX_WAITERS : 0);
  }
  lock.scheduler().step();
  return 0;
}

long wait_requeue_pi(const Futex& from, const Futex& lock, Nanoseconds deadline) {
  const Woken woken = from.wait(deadline, true);
  if (is_own(lock)) return acquired(lock);
  return woken == Woken::TimedOut ? -ETIMEDOUT : -EAGAIN;
}

long requeue_pi(const Futex& from, const Futex& lock, int most) {
  if (waiters_of(from) == 0) return 0;
  const Scheduler::Indivisible indivisible(lock.scheduler());
  // The one that is to be woken must wait with the rest if the lock is taken.
  const std::uint32_t first = owner_of(lock) == 0 ? wake_one(from) : 0;
  const int moved = lock.scheduler().requeue(from.key(), lock.key().address,
                                             first != 0 || most == INT_MAX ? most : most + 1);
  give_to(lock, first != 0 ? first : owner_of(lock), waiters_of(lock) != 0);
  return moved + (first != 0 ? 1 : 0);
}

}  // namespace refrace
