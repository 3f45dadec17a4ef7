// What the hooks know of the thread that calls them. A fiber borrows the thread-local storage of a
// parked thread, so this is right for fibers too.
#pragma once

#include <cstdint>
#include <utility>

#include "memory/fence_model.hpp"

namespace refrace {

class Offstage;
struct ScheduledThread;

struct ThisThread {
  ScheduledThread* scheduled = nullptr;  // null: hooks go straight to the real thing
  void (*on_free_step)() = nullptr;      // called at each hook of a thread that is not scheduled
  std::uint64_t synchronisations = 0;    // atomics and locks met
  std::uint64_t sites_met = 0;  // accesses that were the first of a run at their place in the code
  std::uint64_t unseen_calls = 0;  // of code in which it cannot be switched
  int kernel_id = 0;       // of a thread or fiber that runs programs under the scheduler; else 0
  bool set_aside = false;  // see Unscheduled
  Offstage* offstage = nullptr;
  bool is_targets = false;  // the target has started it
  bool starts_engine_thread = false;
  bool in_oracle = false;  // it runs the oracle of declared operations
  FenceModel fences;
};

extern constinit thread_local ThisThread this_thread;

// Within its scope the thread runs freely, while any others stay stopped.
class Unscheduled {
 public:
  Unscheduled()
      : scheduled_(std::exchange(this_thread.scheduled, nullptr)),
        outer_(std::exchange(this_thread.set_aside, true)) {}
  Unscheduled(const Unscheduled&) = delete;
  Unscheduled& operator=(const Unscheduled&) = delete;
  ~Unscheduled() {
    this_thread.scheduled = scheduled_;
    this_thread.set_aside = outer_;
  }

 private:
  ScheduledThread* scheduled_;
  bool outer_;
};

// A thread that is started outside such a scope is the target's own.
class StartingEngineThreads {
 public:
  StartingEngineThreads() : outer_(std::exchange(this_thread.starts_engine_thread, true)) {}
  StartingEngineThreads(const StartingEngineThreads&) = delete;
  StartingEngineThreads& operator=(const StartingEngineThreads&) = delete;
  ~StartingEngineThreads() { this_thread.starts_engine_thread = outer_; }

 private:
  bool outer_;
};

}  // namespace refrace
