// A schedule: the choices in which an execution departs from the scheduler's default, which is to
// keep running one thread and let every load see the newest value.
#pragma once

#include <cstdint>
#include <vector>

#include "program/program.hpp"

namespace refrace {

// A scheduling point. It is counted within one operation, so it survives the removal of others.
struct Position {
  // Past a thread's last operation. For thread 0 this is where the other threads start.
  static constexpr std::uint16_t kEnd = 0xffff;

  ThreadId thread = 0;
  std::uint16_t op = 0;
  std::uint32_t step = 0;  // 0 is just before the operation begins

  bool operator==(const Position&) const = default;
};

struct Decision {
  enum class Kind : std::uint8_t {
    Run,      // switch to thread `value`
    Suspend,  // the same, and keep this thread stopped for as long as the others can go on
    Stale,    // the load here sees the value that is `value` writes older than the newest
    Fail,     // the weak compare-exchange here fails spuriously
  };

  Position at;
  Kind kind = Kind::Run;
  std::uint32_t value = 0;

  bool switches() const { return kind == Kind::Run || kind == Kind::Suspend; }
  bool operator==(const Decision&) const = default;
};

using Schedule = std::vector<Decision>;

// What else decides how a program runs.
struct Conditions {
  bool real_threads = false;  // a fresh thread each, so that thread exit is covered; else fibers
  bool weak_memory = false;   // track enough for Stale and Fail decisions
  bool reuses_heap = false;   // a freed block is the next to be allocated, on any thread
  std::uint32_t layout = 0;   // seeds the addresses of cells

  bool operator==(const Conditions&) const = default;
};

}  // namespace refrace
