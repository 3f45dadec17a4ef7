// What the scheduler knows of one thread.
#pragma once

#include <span>

#include "memory/unseen_code.hpp"
#include "program/schedule.hpp"
#include "sched/spin_detector.hpp"
#include "sched/switcher.hpp"
#include "sched/virtual_clock.hpp"

namespace refrace {

class Scheduler;
struct ScheduledThread;

struct WaitKey {
  const volatile void* address = nullptr;
  std::uint64_t bits = ~std::uint64_t{0};  // only a wake that shares one reaches it
};

struct Wait {
  const volatile void* address = nullptr;  // null for a sleep
  void* pc = nullptr;
  Nanoseconds deadline = kNever;
  bool may_wake_spuriously = false;
  std::uint64_t bits = ~std::uint64_t{0};
  std::span<WaitKey> also = {};  // a wake of any of these ends it too
  ThreadName joins = {};
  int awaits = 0;  // the kernel's id of the one thread that can end it, if there is just one
  // No other thread can tell that it waits, and once woken it does what it could have done at once.
  bool only_tries_again = false;
};

enum class Woken : std::uint8_t { Notified, TimedOut, Spuriously, Interrupted };

// The life of a thread that the target has started, or of a test's main thread.
struct OwnThread {
  enum class Life : std::uint8_t {
    None,    // its carrier is free
    Unborn,  // it has yet to run
    Alive,
    Ended,     // and waits to be joined
    Released,  // it keeps its slot for the rest of the run, or until a new thread takes that
  };

  Life life = Life::None;
  bool detached = false;
  void (*body)(ScheduledThread& self) = nullptr;
  std::optional<ThreadId> heir;  // of a released one: the thread that its end happens before
  std::uint64_t birth = 0;       // counts all threads of the process
  const void* stack_top = nullptr;
  // Code that may synchronise unseen, and that it may be in for the rest of its life.
  CodeRange* unseen_code = nullptr;
  const void* first_function = nullptr;  // until the hooks have seen whether that is such code

  bool is_running() const { return life == Life::Unborn || life == Life::Alive; }
};

struct ScheduledThread {
  Scheduler* scheduler = nullptr;
  ThreadId id = 0;  // its slot, which for one of the target's may differ from run to run
  Carrier carrier = 0;
  std::uint16_t op = 0;
  std::uint32_t step = 0;
  ThreadName name;
  std::uint32_t step_as_time_passed = 0;  // see Scheduler::let_work_take_time
  std::uint32_t step_as_it_gave_way = 0;  // by a yield, a spin or a timed wait
  std::uint32_t children = 0;             // in this run
  SpinDetector spin;
  std::uint32_t pauses = 0;          // since its last access
  std::uint32_t plain_accesses = 0;  // since its last step
  std::uint32_t plain_yields = 0;
  std::uintptr_t stack_mark = 0;  // how deep it has been seen in a long stall
  Wait wait;
  std::uint64_t waiting_since = 0;
  Nanoseconds last_deadline = 0;
  bool waits_long = false;  // that timeout was a generous one
  Woken woken = Woken::Notified;
  std::uint32_t woken_by = 0;  // 0 for the wait's own address, and from 1 for the others
  void (*interruption)() = nullptr;
  void (*errand)() = nullptr;  // see Runner::call_on
  bool idle = true;  // it is not yet resumed, parked or ended; thread 0 is while it awaits others
  bool ended = false;
  bool fresh = false;  // it was just picked to start, so its first point would offer the same again
  bool lock_free = false;
  bool gave_way = false;  // at its last point, and by its own wish or in a spin
  // Addresses for TSan's happens-before edges at its start and its end.
  char resumed = 0;
  char stopped = 0;
  OwnThread own;

  // Not a member: to read it whole just after a write to one part would stall the processor.
  Position next_point() const { return {id, op, step}; }
};

}  // namespace refrace
