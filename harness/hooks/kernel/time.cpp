// Every clock is the virtual one, read from another origin.
#include "hooks/kernel/time.hpp"

#include <sys/syscall.h>
#include <sys/time.h>

#include <cstdlib>

#include "hooks/kernel/system_call.hpp"
#include "hooks/threads/threads.hpp"

REFRACE_NEXT(clock_gettime);
REFRACE_NEXT(gettimeofday);
REFRACE_NEXT(time);
REFRACE_NEXT(timespec_get);
REFRACE_NEXT(clock);

namespace refrace {
namespace {

// A process starts at midnight on 1 January 2026.
constexpr Nanoseconds kDateAtZero = 1'767'225'600 * kSecond - VirtualClock::kStart;

// Written before the engine starts any thread.
constinit bool starting_up = true;
constinit bool threads_run_freely = false;

bool is_stress_worker() { return std::getenv(kFreeThreadsVariable) != nullptr; }

enum class ClockKind : std::uint8_t { Date, Monotonic, Processor, Unknown };

ClockKind kind_of(clockid_t clock) {
  switch (clock) {
    case CLOCK_REALTIME:
    case CLOCK_REALTIME_COARSE:
    case CLOCK_REALTIME_ALARM:
    case CLOCK_TAI:
      return ClockKind::Date;
    case CLOCK_MONOTONIC:
    case CLOCK_MONOTONIC_RAW:
    case CLOCK_MONOTONIC_COARSE:
    case CLOCK_BOOTTIME:
    case CLOCK_BOOTTIME_ALARM:
      return ClockKind::Monotonic;
    case CLOCK_PROCESS_CPUTIME_ID:
    case CLOCK_THREAD_CPUTIME_ID:
      return ClockKind::Processor;
    default: {
      // Those that pthread_getcpuclockid() and clock_getcpuclockid() give are negative.
      const bool exists = clock < 0 && real_system_call(SYS_clock_getres, clock, nullptr) == 0;
      return exists ? ClockKind::Processor : ClockKind::Unknown;
    }
  }
}

// What the clock shows, less the virtual time.
Nanoseconds offset_of(ClockKind kind) {
  return kind == ClockKind::Date        ? kDateAtZero
         : kind == ClockKind::Processor ? virtual_clock.busy() - virtual_clock.read()
                                        : 0;
}

Nanoseconds read(ClockKind kind, void* pc) {
  if (Scheduler* scheduler = current_scheduler()) {
    scheduler->read_clock(pc);
  } else {
    virtual_clock.advance_to(virtual_clock.read() + kMicrosecond);
    virtual_clock.count_as_busy(kMicrosecond);
  }
  return virtual_clock.read() + offset_of(kind);
}

int get_time(clockid_t clock, timespec* time, void* pc) {
  const ClockKind kind = kind_of(clock);
  if (kind == ClockKind::Unknown) return failed(EINVAL);
  if (time == nullptr) return failed(EFAULT);
  *time = to_timespec(read(kind, pc));
  return 0;
}

int get_time_of_day(timeval* time, void* zone, void* pc) {
  if (time != nullptr) *time = to_timeval(read(ClockKind::Date, pc));
  if (zone != nullptr) *static_cast<struct timezone*>(zone) = {};
  return 0;
}

time_t get_seconds(time_t* also, void* pc) {
  const time_t seconds = read(ClockKind::Date, pc) / kSecond;
  if (also != nullptr) *also = seconds;
  return seconds;
}

}  // namespace

void end_start_up() {
  threads_run_freely = is_stress_worker();
  starting_up = false;
}

bool runs_alone() {
  if (starting_up) return !is_stress_worker() && !target_started_a_thread();
  return this_thread.set_aside && !threads_run_freely;
}

Nanoseconds to_nanoseconds(const timespec& time) {
  if (time.tv_sec < 0) return 0;
  return time.tv_sec >= kNever / kSecond ? kNever : time.tv_sec * kSecond + time.tv_nsec;
}

Nanoseconds deadline_after(Nanoseconds duration) {
  const Nanoseconds now = virtual_clock.read();
  return duration >= kNever - now ? kNever : now + duration;
}

Nanoseconds deadline_at(clockid_t clock, const timespec& time) {
  const Nanoseconds shown = to_nanoseconds(time);
  Nanoseconds deadline = 0;
  return shown == kNever || __builtin_sub_overflow(shown, offset_of(kind_of(clock)), &deadline)
             ? kNever
             : deadline;
}

Nanoseconds time_left(Nanoseconds deadline) {
  return std::max<Nanoseconds>(deadline - virtual_clock.read(), 0);
}

Woken wait_virtually(const Wait& wait) {
  if (Scheduler* scheduler = current_scheduler()) {
    cancellation_point();
    const Woken woken = scheduler->block(wait);
    cancellation_point();
    return woken;
  }
  if (virtual_clock.will_reach(wait.deadline)) virtual_clock.advance_to(wait.deadline);
  return Woken::TimedOut;
}

std::optional<long> emulate_clock_call(const SystemCall& call) {
  if (!keeps_virtual_time()) return std::nullopt;
  switch (call.number) {
    case SYS_clock_gettime:
      return get_time(call.integer(0), call.pointer<timespec>(1), call.pc);
    case SYS_gettimeofday:
      return get_time_of_day(call.pointer<timeval>(0), call.pointer<void>(1), call.pc);
#ifdef SYS_time
    case SYS_time:
      return get_seconds(call.pointer<time_t>(0), call.pc);
#endif
    default:
      return std::nullopt;
  }
}

extern "C" {
int clock_gettime(clockid_t clock, timespec* time) noexcept {
  return keeps_virtual_time() ? get_time(clock, time, REFRACE_CALLER)
                              : next_clock_gettime()(clock, time);
}

// Under another name, since libc's header wrongly says that `time` cannot be null.
int hooked_gettimeofday(timeval* time, void* zone) noexcept asm("gettimeofday");
int hooked_gettimeofday(timeval* time, void* zone) noexcept {
  return keeps_virtual_time() ? get_time_of_day(time, zone, REFRACE_CALLER)
                              : next_gettimeofday()(time, zone);
}

time_t time(time_t* also) noexcept {
  return keeps_virtual_time() ? get_seconds(also, REFRACE_CALLER) : next_time()(also);
}

int timespec_get(timespec* time, int base) noexcept {
  if (base != TIME_UTC || !keeps_virtual_time()) return next_timespec_get()(time, base);
  get_time(CLOCK_REALTIME, time, REFRACE_CALLER);
  return base;
}

clock_t clock() noexcept {
  return keeps_virtual_time()
             ? read(ClockKind::Processor, REFRACE_CALLER) / (kSecond / CLOCKS_PER_SEC)
             : next_clock()();
}
}

}  // namespace refrace
