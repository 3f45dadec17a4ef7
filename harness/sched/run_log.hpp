// What the scheduler writes down as it goes. Plain data, which outlasts a crashed worker.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "memory/access.hpp"
#include "program/limits.hpp"
#include "program/schedule.hpp"

namespace refrace {

struct TraceEntry {
  Access access;
  ThreadId thread;
  ThreadName name;
  std::uint32_t clock;    // how many events the history had by then
  std::uint32_t ordinal;  // of its last repeat among all accesses, from 1
  // In a spin or a loop. `access.before` is then that of the first, and `after` of the last.
  std::uint32_t repeats = 0;
  std::uint32_t omitted = 0;        // accesses after this one for which there was no room
  bool in_own_memory = false;       // the thread's stack or its thread-local storage
  std::array<void*, 12> callers{};  // of `access.pc`; null where there are no more
};

// Every access of one execution, for the report.
class Trace {
 public:
  void clear() { count_ = 0; }
  void add(const TraceEntry& entry);
  std::span<const TraceEntry> entries() const { return {entries_.data(), count_}; }

 private:
  bool fold_spin(const TraceEntry& entry);
  bool fold_loop();
  void make_room(std::uint32_t clock);
  void drop_middle();

  std::uint32_t count_ = 0;
  std::array<TraceEntry, 2048> entries_;
};

// One that the target has started.
struct LoggedThread {
  ThreadName name;  // of the latest to have the slot
  std::uint16_t carrier;
  bool had_others;
};

struct RunLog {
  std::uint64_t heartbeat = 0;  // rises for as long as the worker is getting anywhere
  ThreadId running = 0;
  std::uint32_t switches = 0;  // the clock of a test's trace, which has no history
  // A second or more of virtual time has passed early, which code may fairly assume never happens.
  bool generous_timeout = false;
  std::uint32_t first_minute = 0;  // of the execution, if it has read the clock: see Conditions
  bool clock_is_old = false;       // the job should go on in a fresh process
  std::uint32_t decision_count = 0;
  std::array<Decision, kMaxDecisions> decisions;
  Trace trace;
  ThreadId last_thread = 0;
  std::array<LoggedThread, kThreadSlots> threads;  // by slot; those of a program have no name

  Schedule schedule() const { return {decisions.begin(), decisions.begin() + decision_count}; }
};

}  // namespace refrace
