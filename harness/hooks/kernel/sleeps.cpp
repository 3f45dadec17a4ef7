// Sleeps, which take only virtual time, and yields.
#include <sched.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include "hooks/kernel/system_call.hpp"
#include "hooks/kernel/time.hpp"

REFRACE_NEXT(sched_yield);
REFRACE_NEXT(nanosleep);
REFRACE_NEXT(clock_nanosleep);
REFRACE_NEXT(usleep);
REFRACE_NEXT(sleep);

namespace refrace {
namespace {

// Some clocks can be read and not slept on.
int error_of_clock(clockid_t clock) {
  constexpr timespec kNoTime{};
  if (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) return 0;
  return next_clock_nanosleep()(clock, 0, &kNoTime, nullptr);
}

// Returns an error number.
int sleep_on(clockid_t clock, int flags, const timespec* time, timespec* left, void* pc) {
  if (const int error = error_of_clock(clock)) return error;
  if (time == nullptr) return EFAULT;
  if (!is_valid(*time)) return EINVAL;
  const bool absolute = (flags & TIMER_ABSTIME) != 0;
  const Nanoseconds deadline =
      absolute ? deadline_at(clock, *time) : deadline_after(to_nanoseconds(*time));
  if (wait_virtually({.pc = pc, .deadline = deadline}) != Woken::Interrupted) return 0;
  if (left != nullptr && !absolute) *left = to_timespec(time_left(deadline));
  return EINTR;
}

int with_errno(int error) { return error == 0 ? 0 : failed(error); }

int sleep_for(const timespec* time, timespec* left, void* pc) {
  return keeps_virtual_time() ? with_errno(sleep_on(CLOCK_MONOTONIC, 0, time, left, pc))
                              : next_nanosleep()(time, left);
}

int yield(void* pc) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr) return next_sched_yield()();
  scheduler->yield(pc);
  return 0;
}

}  // namespace

std::optional<long> emulate_sleep_call(const SystemCall& call) {
  if (!keeps_virtual_time()) return std::nullopt;
  switch (call.number) {
    case SYS_sched_yield:
      return yield(call.pc);
    case SYS_nanosleep:
      return sleep_for(call.pointer<timespec>(0), call.pointer<timespec>(1), call.pc);
    case SYS_clock_nanosleep:
      return with_errno(sleep_on(call.integer(0), call.integer(1), call.pointer<timespec>(2),
                                 call.pointer<timespec>(3), call.pc));
    default:
      return std::nullopt;
  }
}

extern "C" {
int sched_yield() noexcept { return yield(REFRACE_CALLER); }
void thrd_yield() { yield(REFRACE_CALLER); }

int nanosleep(const timespec* time, timespec* left) {
  return sleep_for(time, left, REFRACE_CALLER);
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  return keeps_virtual_time() ? sleep_on(clock, flags, time, left, REFRACE_CALLER)
                              : next_clock_nanosleep()(clock, flags, time, left);
}

int usleep(useconds_t microseconds) {
  if (!keeps_virtual_time()) return next_usleep()(microseconds);
  const timespec time = to_timespec(microseconds * kMicrosecond);
  return sleep_for(&time, nullptr, REFRACE_CALLER);
}

unsigned sleep(unsigned seconds) {
  if (!keeps_virtual_time()) return next_sleep()(seconds);
  timespec time{seconds, 0};
  return sleep_for(&time, &time, REFRACE_CALLER) == 0 ? 0 : time.tv_sec;
}

int thrd_sleep(const timespec* time, timespec* left) {
  return sleep_for(time, left, REFRACE_CALLER) == 0 ? 0 : errno == EINTR ? -1 : -2;
}
}

}  // namespace refrace
