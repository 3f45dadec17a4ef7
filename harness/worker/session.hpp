// Runs programs under the scheduler and judges each execution. A finding ends the job.
#pragma once

#include <span>
#include <string_view>

#include "program/ops_file.hpp"
#include "protocol/record.hpp"
#include "sched/scheduler.hpp"
#include "worker/judge.hpp"
#include "worker/lost_objects.hpp"

namespace refrace {

// The process's one, which a static initialiser of the target's may have needed already.
Scheduler& scheduler_of(Record& record);

class Session {
 public:
  explicit Session(Record& record);

  // What generated programs may use.
  const OpSet& allowed() const { return allowed_; }
  // The same without weak memory, where this profile, target or command has none.
  Conditions permitted(Conditions conditions) const {
    conditions.weak_memory &= offers_weak_memory_;
    return conditions;
  }
  Scheduler& scheduler() { return scheduler_; }

  // Makes this the program to run. `text` is its text form, and both must outlive their runs.
  void load(const Program& program, std::string_view text);
  // Called while the history is that of the execution, which a check for leaks runs again.
  void on_execution(std::function<void()> observer) { observer_ = std::move(observer); }
  // `salt` varies what TSan remembers, and nothing else.
  void execute(Strategy& strategy, const Conditions& conditions, std::uint64_t salt);
  // For every search from now on, in place of random ones.
  void keep_conditions(const Conditions& conditions) { kept_conditions_ = permitted(conditions); }
  // Up to `runs` random schedules; fewer if the program has little to vary, or runs long.
  void search(std::uint64_t seed, std::uint32_t runs, std::uint64_t step_budget);
  // For the end of a job: follows up the objects that a `deferred` target has not yet destroyed.
  void settle();

 private:
  friend class LostObjects;

  void switch_to(const Program& program, std::string_view text);
  Conditions pick_conditions(Random& random) const;
  // Returns how many more heap blocks are live afterwards.
  std::int64_t run_once(Strategy& strategy, const Conditions& conditions, std::uint64_t salt);
  void count_limits_met(const Conditions& conditions);

  // leaked_blocks.cpp
  std::int64_t repeat(const Schedule& schedule, const Conditions& conditions);
  std::uint64_t longest_wait_for_deaths() const;
  bool is_worth_checking_for_leak() const;
  void check_for_leak(const Conditions& conditions, std::int64_t heap_before);
  const void* find_leaked_block(const Schedule& schedule, Conditions conditions);
  bool keeps_growing(const Schedule& schedule, const Conditions& conditions, std::uint64_t first,
                     std::uint64_t last, std::int64_t most_heap);

  Record& record_;
  Scheduler& scheduler_;
  Execution execution_;
  Judge judge_;
  OpSet allowed_;
  bool hides_atomics_;
  bool offers_weak_memory_;
  std::optional<LostObjects> lost_objects_;  // for a `deferred` target
  bool generous_timeouts_ = true;
  std::optional<Conditions> kept_conditions_;
  std::function<void()> observer_;
  const Program* program_ = nullptr;
  std::string_view text_;
  std::uint64_t program_hash_ = 0;
  std::uint32_t idle_suspicions_ = 0;
  std::uint64_t executions_ = 0;
  std::uint64_t repeats_ = 0;  // in checks for leaked blocks
};

}  // namespace refrace
