// The parts of machine.hpp, for a test that brings its own strategy.
#pragma once

#include <memory>

#include "machine.hpp"
#include "proof/reduction.hpp"
#include "sched/scheduler.hpp"

namespace refrace::test {

class Machine final : private Runner::Threads {
 public:
  // The race check is on if there is an `on_race`.
  explicit Machine(const std::vector<Body>& threads,
                   const std::function<void(const Race&)>& on_race = {});

  void run(Strategy& strategy);
  bool saw_stale_value() const { return scheduler_->saw_stale_value(); }

 private:
  void run_thread(ThreadId thread) override;
  void thread_ended(ThreadId) override {}

  const std::vector<Body>& bodies_;
  bool checks_races_;
  std::unique_ptr<Scheduler> scheduler_;
};

ReductionState& reduction_state();
// Calls `execute`, which runs a Machine with that strategy, until the search is complete.
void run_reduced(Reduction& strategy, const Body& execute);

}  // namespace refrace::test
