// A schedule: the choices in which an execution departs from the scheduler's default, which is to
// keep running one thread and let every load see the newest value.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "program/thread_name.hpp"

namespace refrace {

// A scheduling point. It is counted within one operation, so it survives the removal of others.
struct Position {
  // Past a thread's last operation. For thread 0 this is where the other threads start.
  static constexpr std::uint16_t kEnd = 0xffff;
  // In a thread that has no operations: one of a test's, or one that the target has started.
  static constexpr std::uint16_t kNoOp = 0xfffe;

  ThreadId thread = 0;
  std::uint16_t op = 0;
  std::uint32_t step = 0;  // 0 is just before the operation begins

  bool operator==(const Position&) const = default;
};

struct Decision {
  enum class Kind : std::uint8_t {
    Run,       // switch to thread `value`
    Suspend,   // the same, and keep this thread stopped for as long as the others can go on
    Stale,     // the load here sees the value that is `value` writes older than the newest
    Fail,      // the weak compare-exchange here fails spuriously
    Waiter,    // the call here wakes the waiter that has `value` longer ones ahead of it
    Wake,      // the wait here ends spuriously
    Timeout,   // the wait or sleep here runs out before any other thread has moved
    Leap,      // the clock leaps by kLeaps[value - 1] as it is read here
    BadAlloc,  // the `operator new` here throws
  };

  Position at;
  Kind kind = Kind::Run;
  std::uint32_t value = 0;
  // For a thread that the target has started, `at.thread` or `value` is only the root of its name.
  std::uint64_t path = 0;
  std::uint64_t path_of_next = 0;

  ThreadName thread() const { return {at.thread, path}; }
  ThreadName next() const { return {static_cast<ThreadId>(value), path_of_next}; }
  bool switches() const { return kind == Kind::Run || kind == Kind::Suspend; }
  bool is_weak() const { return kind == Kind::Stale || kind == Kind::Fail; }
  bool operator==(const Decision&) const = default;
};

struct Leap {
  std::int64_t milliseconds;
  std::string_view amount;
  std::string_view unit;
};
inline constexpr std::array<Leap, 3> kLeaps = {
    {{250, "250", "ms"}, {10'000, "10", "s"}, {3'600'000, "1", "h"}}};

// The legal behaviours that a search tries, unless the user turns them off.
struct Liberties {
  bool weak_memory = true;
  bool early_timeouts = true;
  bool spurious_wakeups = true;
};

using Schedule = std::vector<Decision>;

inline constexpr std::uint32_t kUsualPatience = 1'000'000;

// What else decides how a program runs.
struct Conditions {
  bool real_threads = false;  // a fresh thread each, so that thread exit is covered; else fibers
  bool weak_memory = false;   // track enough for Stale and Fail decisions
  bool reuses_heap = false;   // a freed block is the next to be allocated, on any thread
  std::uint32_t layout = 0;   // seeds the addresses of cells, and the target's random numbers
  std::uint32_t minute = 0;   // of virtual time, before which it does not begin
  // These two are for tests.
  bool plain_steps = false;                 // every plain access is a step too
  std::uint32_t patience = kUsualPatience;  // steps, after which work takes time

  bool operator==(const Conditions&) const = default;
};

}  // namespace refrace
