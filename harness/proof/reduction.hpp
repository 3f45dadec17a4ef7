// The strategy of a complete search. In each execution it follows a ReducedPath and extends it.
// Once an execution has nothing more to show, the scheduler's default finishes it.
//
// Plain accesses are no part of any move's footprint. That is sound because the race check reports
// any two that conflict and are not ordered, in whichever order they run.
#pragma once

#include <optional>

#include "proof/loop_watch.hpp"
#include "proof/reduced_path.hpp"
#include "proof/step_recorder.hpp"
#include "sched/strategy.hpp"

namespace refrace {

// Why a search that ran to its end has not seen every behaviour.
enum class Gap : std::uint8_t { LongExecution, ManyThreads, OldValues, Unrepeatable, Count };

// Plain data, and empty when all zero.
struct ReductionState {
  // Of one search.
  ReducedPath path;
  LocationTable locations;
  // Of the last execution.
  bool has_begun;
  bool has_strayed;  // the target did not do what it had done on the same path
  bool has_learnt;   // so the search must begin again
  bool was_too_long;
  // Of all since they were last cleared.
  bool threads_met;  // in memory
  bool heap_could_be_reused;
  // Of all searches.
  Lessons lessons;
  std::bitset<static_cast<std::size_t>(Gap::Count)> gaps;
  std::array<void*, static_cast<std::size_t>(Gap::Count)> pcs_of_gaps;

  void add_gap(Gap gap, void* pc = nullptr);
};

class Reduction : public Strategy, public StepWatcher {
 public:
  struct Rules {
    // Spurious failures and wake-ups, early timeouts, leaps and failing allocations, together.
    std::uint32_t disturbances = 1;
    bool disturbs_set_up = true;         // and the clean-up
    bool tracks_plain_accesses = false;  // since some races are excused
  };

  Reduction(ReductionState& state, Rules rules)
      : state_(state), path_(state.path), rules_(rules), recorder_(state.locations) {}

  void begin_execution();
  // Unless the process ends first.
  void end_execution();

  StepWatcher* watcher() override { return this; }
  Choice choose_thread(const Offer& offer) override;
  std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                             std::uint32_t options) override;

  void reached(const Waypoint& waypoint) override;
  void is_entering(const CallerState& caller) override;
  void observed(const Access& access) override;
  void blocks(const Wait& wait) override;
  void used(Facility facility) override;
  void call_begins() override;
  void call_ends(bool is_judged) override;
  void object_dies() override;
  bool leads() const override { return mode_ == Mode::Moving; }

  void may_read_old_value(const Access& load) override;
  void used(const volatile void* address, std::size_t size, bool writes) override;
  void accessed_plainly(const volatile void* address, std::size_t size, bool writes) override;
  void fenced_with_seq_cst() override;
  void drained() override;
  void reached_all_threads() override;
  void ordered_after(ThreadId later, ThreadId earlier) override;
  void allocated(const volatile void* block, std::size_t size) override;
  void freed(const volatile void* block, std::size_t size) override;
  void used_freed_blocks(std::size_t size, bool changes) override;

 protected:
  const HeapBlocks& blocks() const { return recorder_.blocks(); }
  static bool is_on_own_stack(const volatile void* address);

 private:
  enum class Mode : std::uint8_t {
    Alone,   // no other thread can run, as in the set-up
    Moving,  // a move is open
    Quiet,   // all threads wait, and the default runs them until one of them gets somewhere
    Over,
  };

  bool ends_move(const Waypoint& waypoint);
  void close_move(bool is_futile);
  void open_move(const Waypoint& waypoint);
  std::optional<ThreadMask> find_runnable(const Waypoint& waypoint);
  bool find_move(ThreadMask enabled, ThreadId preferred, bool after_all);
  void order_all();
  bool may_give_up_move() const;
  bool is_in_new_move() const;
  void take_note(LoopWatch::Seen seen);
  LoopWatch* running_watch();
  void had_effect();
  std::uint32_t pick(std::uint32_t options, std::uint32_t exchange = 0);
  bool will_fail_spuriously();
  void end_exchange(const Access& access);
  std::uint32_t last_exchange_of(ThreadId thread) const {
    return exchanges_[thread] * kMostReducedThreads + thread;
  }
  void stray();
  void run_too_long();

  ReductionState& state_;
  ReducedPath& path_;
  Rules rules_;
  StepRecorder recorder_;

  Mode mode_ = Mode::Alone;
  std::uint32_t moves_ = 0;   // so far in this execution
  std::uint32_t values_ = 0;  // likewise
  std::uint32_t disturbances_left_ = 0;
  ThreadId thread_ = 0;  // of the open move
  void* last_pc_ = nullptr;
  void* passed_write_ = nullptr;  // the open move's, if that has gone on after it
  ThreadMask runnable_ = 0;       // at the last move
  ThreadMask settling_ = 0;
  ThreadMask met_ = 0;
  bool passes_next_point_ = false;
  Access load_{};
  // For each thread: its weak compare-exchanges so far, and whether the last has yet to be made.
  std::array<std::uint32_t, kMostReducedThreads> exchanges_{};
  ThreadMask before_exchange_ = 0;
  std::array<Past, kMostReducedThreads> pasts_{};
  std::array<LoopWatch, kMostReducedThreads> loop_watches_;
};

}  // namespace refrace
