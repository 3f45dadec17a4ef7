// Futexes, yields, sleeps and the other calls through which a thread meets the kernel's scheduler.
// No time passes for a scheduled thread: a sleep is a yield.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <ctime>

#include "hooks/hook.hpp"
#include "hooks/process.hpp"

REFRACE_NEXT(syscall);
REFRACE_NEXT(sched_yield);
REFRACE_NEXT(nanosleep);
REFRACE_NEXT(clock_nanosleep);
REFRACE_NEXT(usleep);
REFRACE_NEXT(sleep);

namespace refrace {
namespace {

using Arguments = std::array<long, 6>;

bool yielded(void* pc) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr) scheduler->yield(pc);
  return scheduler != nullptr;
}

long failed(int error) {
  errno = error;
  return -1;
}

long futex(Scheduler& scheduler, const Arguments& arguments, void* pc) {
  const auto* word = reinterpret_cast<const volatile int*>(arguments[0]);
  const int value = static_cast<int>(arguments[2]);
  const long command = arguments[1] & FUTEX_CMD_MASK;
  scheduler.step();
  // The kernel's side of a futex is a full barrier.
  scheduler.memory().fence(Order::SeqCst);
  switch (command) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: {
      if (*word != value) return failed(EAGAIN);
      const Nanoseconds deadline = arguments[3] != 0 ? scheduler.now() + kSecond : kNever;
      const bool woken = scheduler.block({word, pc, deadline, true}) != Woken::TimedOut;
      scheduler.memory().fence(Order::SeqCst);
      return woken ? 0 : failed(ETIMEDOUT);
    }
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET:
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE: {
      // Waking too many is always legal, and stands in for bit sets and for moving waiters.
      const int woken = scheduler.wake(word, command == FUTEX_WAKE ? value : INT_MAX);
      scheduler.observe({.act = Act::Wake, .address = word, .pc = pc});
      return woken;
    }
    default:
      refuse(
          "the target uses a futex operation that refrace cannot schedule, such as one with "
          "priority inheritance");
  }
}

}  // namespace

extern "C" long syscall(long number, ...) noexcept {
  Arguments a{};
  std::va_list list;
  va_start(list, number);
  for (long& argument : a) argument = va_arg(list, long);
  va_end(list);

  // Every fiber runs on one kernel thread, which a lock that knows its owner must not find out.
  if (number == SYS_gettid && this_thread.kernel_id != 0) return this_thread.kernel_id;
  constexpr long kBarriers = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
                             MEMBARRIER_CMD_PRIVATE_EXPEDITED |
                             MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
  const bool is_barrier = number == SYS_membarrier && (a[0] & kBarriers) != 0;
  if (Scheduler* scheduler = current_scheduler()) {
    if (number == SYS_futex) return futex(*scheduler, a, REFRACE_CALLER);
    if (number == SYS_sched_yield || number == SYS_nanosleep || number == SYS_clock_nanosleep) {
      scheduler->yield(REFRACE_CALLER);
      return 0;
    }
    if (is_barrier) {
      scheduler->step();
      scheduler->memory().fence_all_threads();
      this_thread.fences.fence(Order::SeqCst);
      scheduler->observe({.act = Act::Fence, .order = Order::SeqCst, .pc = REFRACE_CALLER});
      return 0;
    }
  }
  if (is_barrier) this_thread.fences.fence(Order::SeqCst);
  return next_syscall()(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

extern "C" {
pid_t gettid() noexcept { return static_cast<pid_t>(syscall(SYS_gettid)); }
int sched_yield() noexcept { return yielded(REFRACE_CALLER) ? 0 : next_sched_yield()(); }
void thrd_yield() { sched_yield(); }
int usleep(useconds_t time) { return yielded(REFRACE_CALLER) ? 0 : next_usleep()(time); }
unsigned sleep(unsigned time) { return yielded(REFRACE_CALLER) ? 0 : next_sleep()(time); }
int nanosleep(const timespec* time, timespec* left) {
  return yielded(REFRACE_CALLER) ? 0 : next_nanosleep()(time, left);
}
int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  return yielded(REFRACE_CALLER) ? 0 : next_clock_nanosleep()(clock, flags, time, left);
}
int thrd_sleep(const timespec* time, timespec* left) { return nanosleep(time, left); }
}

}  // namespace refrace
