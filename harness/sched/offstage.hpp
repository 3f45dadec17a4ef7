// For code of the target's that is no part of a program: its `Process`, its `Thread`s, the oracle.
#pragma once

#include <optional>

#include "sched/this_thread.hpp"

namespace refrace {

class Scheduler;

// Within its scope the thread is Unscheduled, until the target has a thread of its own. The two may
// wait for each other, so from then on it is scheduled: in the run that is under way, or else in
// one that takes only the default choices.
class Offstage {
 public:
  Offstage();
  Offstage(const Offstage&) = delete;
  Offstage& operator=(const Offstage&) = delete;
  ~Offstage();

  // For a thread that is about to start another. Null if this process has no scheduler.
  Scheduler* come_on();

 private:
  std::optional<Unscheduled> unscheduled_;
  bool has_own_run_ = false;
};

}  // namespace refrace
