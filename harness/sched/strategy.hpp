// Who makes the scheduler's choices. Whatever a strategy answers is written down, so any run can
// be repeated by Guided.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "memory/access.hpp"
#include "program/limits.hpp"
#include "program/random.hpp"
#include "program/schedule.hpp"
#include "sched/step_watcher.hpp"
#include "sched/thread_set.hpp"

namespace refrace {

// A point at which more than one thread could run.
struct Offer {
  enum class Reason : std::uint8_t {
    Step,   // the thread could go on, and by default does
    Yield,  // it is spinning or has run long, and by default gives way
    Stop,   // it has blocked or ended
    Turn,   // in a test, it has run long, which is then no Yield
  };

  Position at;
  Reason reason;
  ThreadId by_default;
  bool may_suspend;  // it is inside an operation that is declared lock-free
  const ThreadSet& runnable;
  std::uint64_t code_digest = 0;         // of the places in the code of all accesses so far
  std::span<const Intent> intents = {};  // by thread
};

struct Choice {
  ThreadId thread;
  bool suspend = false;
};

class Strategy {
 public:
  virtual ~Strategy() = default;
  virtual Choice choose_thread(const Offer& offer) = 0;
  // For a decision that switches no thread: one of `options`, of which 0 is the default.
  virtual std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                                     std::uint32_t options) = 0;
  // One of the target's has this slot from now on.
  virtual void thread_started(ThreadId, const ThreadName&) {}
  // Only in a test: after each access.
  virtual void observe(ThreadId, const Access&) {}
  virtual StepWatcher* watcher() { return nullptr; }
};

// Follows a schedule as far as it applies.
class Guided final : public Strategy {
 public:
  explicit Guided(Schedule schedule);
  Choice choose_thread(const Offer& offer) override;
  std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                             std::uint32_t options) override;
  void thread_started(ThreadId thread, const ThreadName& name) override;
  // The index of the first decision that could not be followed.
  std::optional<std::size_t> diverged_at() const;

 private:
  ThreadName name_of(ThreadId thread) const;
  // The first decision for this point that `applies`, which then counts as followed.
  template <class Applies>
  const Decision* follow(const Position& at, Applies applies);

  Schedule schedule_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> by_step_;  // each one's step and index
  std::vector<bool> followed_;
  std::vector<ThreadName> spawned_;  // by slot
};

// What the random strategies share: a few old values, spurious events and early timeouts in each
// run.
class RandomValues : public Strategy {
 public:
  std::uint32_t choose_value(const Position& at, Decision::Kind kind, std::uint32_t options) final;

 protected:
  explicit RandomValues(std::uint64_t seed);
  // Few departures from the default keep a schedule short, and leave the end of every run fair.
  Choice depart(const Offer& offer, ThreadId thread);

  Random random_;

 private:
  std::uint32_t departures_left_ = 200;
  std::uint32_t weak_left_ = 3;
  std::uint32_t setup_failures_left_ = 1;  // or a long set-up would use up the threads' share
  std::uint32_t waiters_left_ = 24;
  std::uint32_t disturbances_left_;  // of waits and of the clock
  std::uint32_t value_odds_;
  bool suspends_;
};

// Switches at each point with one chance, drawn for the run.
class RandomWalk final : public RandomValues {
 public:
  explicit RandomWalk(std::uint64_t seed);
  Choice choose_thread(const Offer& offer) override;

 private:
  std::uint32_t switch_odds_;
  std::uint32_t preemptions_left_ = 24;
  bool stubborn_;  // lets a spin go on, to reach what a library does when it gives up spinning
};

// PCT (Burckhardt et al., ASPLOS 2010): run the thread of highest priority, and lower that priority
// at a few points drawn from the `offers` that the run is expected to have.
class Pct final : public RandomValues {
 public:
  Pct(std::uint64_t seed, std::uint32_t threads, std::uint32_t offers);
  Choice choose_thread(const Offer& offer) override;
  void thread_started(ThreadId thread, const ThreadName&) override { give_priority(thread); }

 private:
  void give_priority(ThreadId thread);

  std::array<std::int32_t, kThreadSlots> priority_{};
  std::array<std::uint32_t, 3> change_points_{};  // 0 is none
  std::uint32_t offers_ = 0;
  std::int32_t lowest_ = 0;
};

// Stops one thread inside an operation, at `window`, and lets the others do whole operations; then
// perhaps again, a few accesses later. Most broken read-then-act sequences fail in that shape, and
// PCT needs a lucky change point for each of its switches.
class Ambush final : public RandomValues {
 public:
  Ambush(std::uint64_t seed, const Position& window);
  Choice choose_thread(const Offer& offer) override;

 private:
  Choice victim_at(const Offer& offer);
  Choice other_at(const Offer& offer);
  Choice any_of(const Offer& offer, ThreadSet among);

  Position window_;
  bool sprung_ = false;
  bool others_lead_;           // they may do whole operations before the victim reaches its window
  bool others_stop_inside_;    // and may give way in the middle of one
  std::uint32_t return_odds_;  // against going back to the victim, between two operations
  std::uint32_t repeats_left_;
};

// From `window` to the end of its operation, one thread makes one step for every few whole
// operations of another. What it reads one word at a time may then never have been true at once.
class LockStep final : public RandomValues {
 public:
  LockStep(std::uint64_t seed, const Position& window);
  Choice choose_thread(const Offer& offer) override;

 private:
  Position window_;
  std::uint32_t stride_;
  std::uint32_t operations_left_;  // in the other thread's turn
  std::optional<ThreadId> other_;
};

}  // namespace refrace
