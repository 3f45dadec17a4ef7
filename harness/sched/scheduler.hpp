// Runs threads one at a time, and decides at each point which goes on.
//
// The default is to keep running one thread until it blocks, ends, spins or has run long, and then
// to take the next in a ring. That default is fair, and is part of the .ops format: a schedule
// lists only the departures from it.
#pragma once

#include <array>
#include <functional>

#include "sched/freed_blocks.hpp"
#include "sched/interleaving_coverage.hpp"
#include "sched/run_log.hpp"
#include "sched/runner.hpp"
#include "sched/spin_detector.hpp"
#include "sched/strategy.hpp"
#include "sched/switcher.hpp"
#include "sched/weak_memory.hpp"
#include "sched/windows.hpp"

namespace refrace {

class Scheduler;

struct ScheduledThread {
  Scheduler* scheduler = nullptr;
  ThreadId id = 0;
  std::uint16_t op = 0;
  std::uint32_t step = 0;
  SpinDetector spin;
  const volatile void* waits_on = nullptr;
  std::uint64_t waiting_since = 0;
  bool may_time_out = false;
  bool timed_out = false;
  bool fresh = false;  // it was just picked to start, so its first point would offer the same again
  bool lock_free = false;
  // Addresses for the happens-before edges from and to thread 0.
  char resumed = 0;
  char stopped = 0;

  // Not a member: to read it whole just after a write to one part would stall the processor.
  Position next_point() const { return {id, op, step}; }
};

enum class Stuck : std::uint8_t { Deadlock, Livelock, NotLockFree };

class Scheduler final : public Runner, private Switcher::Client {
 public:
  // Steps since anything was completed, of which all but the first tenth are fairly scheduled.
  static constexpr std::uint32_t kLivelockSteps = 200'000;

  struct Setup {
    Strategy* strategy = nullptr;
    Conditions conditions;
    std::uint64_t salt = 0;                      // varies what TSan remembers, and nothing else
    const std::uint32_t* trace_clock = nullptr;  // stamps the trace; with none, there is no trace
  };

  // `on_stuck` must not return.
  Scheduler(RunLog& log, std::function<void(Stuck)> on_stuck);

  // For the next run.
  void set_up(const Setup& setup) { setup_ = setup; }
  InterleavingCoverage& coverage() { return coverage_; }
  // Of the last run.
  std::uint64_t steps() const { return steps_; }
  std::uint32_t offers() const { return offers_; }
  const Windows& windows() const { return windows_; }

  void run(Threads& threads, std::uint32_t count) override;
  void resume(ThreadId first, ThreadId last) override;
  void park() override;
  void enter_op(std::uint16_t index) override;
  void step() override;
  void progress() override;
  bool set_lock_free(bool lock_free) override;
  bool parallel() const override { return false; }
  bool threads_exit() const override { return switcher_ == &thread_switcher(); }

  // The rest is for the hooks, on the running thread.

  // After each access. A write is followed by a point, since the plain accesses behind it may be
  // what another thread must get ahead of.
  void observe(const Access& access);
  void yield(void* pc);
  // Returns false if it timed out, which it does only when nothing else can move things on.
  bool block(const volatile void* address, bool may_time_out, void* pc);
  // Longest waiter first. Returns how many woke.
  int wake(const volatile void* address, int most);
  // A Stale or Fail decision. It counts as a step of its own.
  std::uint32_t choose_value(Decision::Kind kind, std::uint32_t options);
  // Null unless this run has weak memory.
  WeakMemory* weak_memory() { return weak_ ? &weak_memory_ : nullptr; }
  // Null unless this run reuses freed memory.
  FreedBlocks* freed_blocks() { return setup_.conditions.reuses_heap ? &freed_blocks_ : nullptr; }
  // While a one-time initialiser runs, others may rightly wait for it, whatever is lock-free.
  void count_initialiser(int delta) { initialisers_ += delta; }

 private:
  ScheduledThread& running() { return *running_; }
  void set_running(ThreadId thread);
  void run_thread(ThreadId thread) override;
  std::optional<ThreadId> thread_ended(ThreadId thread) override;

  void point(Offer::Reason reason);
  void offer_a_switch(Position at, Offer::Reason reason);
  ThreadId decide(Position at, Offer::Reason reason, ThreadId by_default);
  bool strategy_decides() const;
  ThreadId stop_running();
  ThreadId stop_and_report_to_thread_0();
  void switch_to(ThreadId thread);
  void handle_stall();
  void handle_idle();
  bool others_are_lock_free() const;
  void end_suspension();
  template <class Filter>
  ScheduledThread* longest_waiter(Filter filter);
  bool time_out_a_waiter();
  void make_runnable(ScheduledThread& thread);
  void release(char& edge);
  void acquire(char& edge);
  void trace(const Access& access);

  RunLog& log_;
  std::function<void(Stuck)> on_stuck_;
  Setup setup_;
  Switcher* switcher_ = nullptr;
  Threads* bodies_ = nullptr;
  std::array<ScheduledThread, kMaxThreads + 1> threads_;
  ScheduledThread* running_ = nullptr;
  ThreadSet runnable_;
  ThreadSet blocked_;
  ThreadSet awaited_;  // by thread 0
  std::optional<ThreadId> suspended_;
  std::uint64_t steps_ = 0;
  std::uint64_t code_digest_ = 0;
  std::uint32_t offers_ = 0;
  std::uint32_t stalled_ = 0;  // steps since the last progress
  std::uint32_t turn_ = 0;     // steps since then, or since the last switch
  int initialisers_ = 0;
  bool weak_ = false;
  WeakMemory weak_memory_;
  FreedBlocks freed_blocks_;
  InterleavingCoverage coverage_;
  Windows windows_;
};

}  // namespace refrace
