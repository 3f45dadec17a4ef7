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

// Any one of these ends a search of one program's schedules.
struct SearchLimits {
  std::uint32_t runs;
  std::uint64_t steps;
  // Runs in which every access met the same write as in an earlier one.
  std::uint32_t repeats_in_a_row = UINT32_MAX;
};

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
  // Random schedules, fewer than the limits allow if the program has little to vary. Returns the
  // steps that they took. If `precedent` has a schedule, that comes first, and most of the others
  // are variations of it.
  std::uint64_t search(std::uint64_t seed, const SearchLimits& limits,
                       const OpsFile* precedent = nullptr);
  // For the end of a job: follows up the objects that a `deferred` target has not yet destroyed.
  void settle();

 private:
  friend class LostObjects;

  void switch_to(const Program& program, std::string_view text);
  Conditions pick_conditions(Random& random) const;
  void execute_at_random(Random& random, bool knows_last_run, const Conditions& conditions,
                         std::uint64_t salt);
  bool repeats_a_run(const Conditions& conditions);
  // Returns how many more heap blocks are live afterwards.
  std::int64_t run_once(Strategy& strategy, const Conditions& conditions, std::uint64_t salt,
                        bool checks_races = true);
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
  bool speculates_;
  bool offers_weak_memory_;
  std::optional<LostObjects> lost_objects_;  // for a `deferred` target
  bool generous_timeouts_ = true;
  std::optional<Conditions> kept_conditions_;
  std::function<void()> observer_;
  const Program* program_ = nullptr;
  std::string_view text_;
  std::uint64_t program_hash_ = 0;
  std::vector<std::uint64_t> behaviours_;  // of the runs of this search
  std::uint32_t idle_suspicions_ = 0;
  std::uint64_t executions_ = 0;
  std::uint64_t repeats_ = 0;  // in checks for leaked blocks
};

}  // namespace refrace
