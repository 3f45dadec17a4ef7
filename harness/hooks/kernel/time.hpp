// The clocks and deadlines of POSIX, in terms of the one virtual clock.
#pragma once

#include <cerrno>
#include <ctime>

#include "hooks/hook.hpp"

namespace refrace {

// Until this call the target's static initialisers run, which get virtual time and seeded
// randomness: what they keep must agree with what its threads see later, and repeat in a replay.
void end_start_up();

// Whether the target runs outside the scheduler while no other thread can, as in those initialisers
// and the constructors of `Process` and `Thread`. Never under `refrace stress`.
bool runs_alone();
inline bool keeps_virtual_time() { return current_scheduler() != nullptr || runs_alone(); }

constexpr bool has_valid_nanoseconds(const timespec& time) {
  return time.tv_nsec >= 0 && time.tv_nsec < kSecond;
}
// As the kernel judges it. The C library lets a deadline be negative.
constexpr bool is_valid(const timespec& time) {
  return time.tv_sec >= 0 && has_valid_nanoseconds(time);
}

// Saturates at 0 and kNever.
Nanoseconds to_nanoseconds(const timespec& time);
constexpr timespec to_timespec(Nanoseconds time) { return {time / kSecond, time % kSecond}; }
constexpr timeval to_timeval(Nanoseconds time) {
  return {time / kSecond, time % kSecond / kMicrosecond};
}

Nanoseconds deadline_after(Nanoseconds duration);
Nanoseconds deadline_at(clockid_t clock, const timespec& time);
Nanoseconds time_left(Nanoseconds deadline);

// Scheduler::block, or for a thread that runs alone, the passing of the time.
Woken wait_virtually(const Wait& wait);

// Whether a call goes on waiting after a signal handler, or fails with EINTR. The kernel restarts
// none that has a time limit.
bool restarts_after_signal(bool timed);

// The limit of a timed lock or wait. With no `time` there is none.
struct Until {
  clockid_t clock = CLOCK_REALTIME;
  const timespec* time = nullptr;

  bool has_valid_clock() const { return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC; }
  bool is_valid() const {
    return time == nullptr || (has_valid_clock() && has_valid_nanoseconds(*time));
  }
  Nanoseconds deadline() const { return time != nullptr ? deadline_at(clock, *time) : kNever; }
};

// For a thread that is not scheduled. `real` takes the time, and returns an error number.
template <class Real>
int wait_unscheduled(Until until, Real real) {
  if (until.time == nullptr || !until.is_valid() || !runs_alone()) return real(until.time);
  constexpr timespec kLongAgo{};
  const int error = real(&kLongAgo);
  if (error == ETIMEDOUT) wait_virtually({.deadline = until.deadline()});
  return error;
}

}  // namespace refrace
