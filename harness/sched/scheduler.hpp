// Runs threads one at a time, and decides at each point which goes on.
//
// The default is to keep running one thread until it blocks, ends, spins or has run long, and then
// to take the next in a ring. That default is fair, and is part of the .ops format: a schedule
// lists only the departures from it.
#pragma once

#include <array>
#include <functional>

#include "memory/freed_blocks.hpp"
#include "memory/memory_model.hpp"
#include "sched/interleaving_coverage.hpp"
#include "sched/run_log.hpp"
#include "sched/runner.hpp"
#include "sched/spin_detector.hpp"
#include "sched/strategy.hpp"
#include "sched/switcher.hpp"
#include "sched/virtual_clock.hpp"
#include "sched/windows.hpp"

namespace refrace {

class Scheduler;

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
};

enum class Woken : std::uint8_t { Notified, TimedOut, Spuriously, Interrupted };

struct ScheduledThread {
  Scheduler* scheduler = nullptr;
  ThreadId id = 0;
  std::uint16_t op = 0;
  std::uint32_t step = 0;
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
  // Addresses for TSan's happens-before edges from and to thread 0.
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
    std::uint32_t stop_at_access = 0;            // of the trace, for a debugger
    bool checks_races = false;
    Liberties liberties;
    bool generous_timeouts = true;  // among the early ones
  };

  // Within its scope no other thread runs, as in a system call that holds a lock of the kernel's.
  class Indivisible {
   public:
    explicit Indivisible(Scheduler& scheduler) : scheduler_(scheduler) {
      ++scheduler_.indivisible_;
    }
    Indivisible(const Indivisible&) = delete;
    Indivisible& operator=(const Indivisible&) = delete;
    ~Indivisible() { --scheduler_.indivisible_; }

   private:
    Scheduler& scheduler_;
  };

  // For the hooks. It is called on each thread as it ends, which thread 0 does last.
  static inline constinit void (*on_thread_end)(Scheduler& scheduler, ThreadId thread) = nullptr;
  // In this process.
  static std::uint64_t runs_begun() { return runs_begun_; }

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
  void call_on(ThreadId thread, void (*errand)()) override;
  void enter_op(std::uint16_t index) override;
  void step() override;
  void progress() override;
  bool set_lock_free(bool lock_free) override;
  bool fails_allocation(void* pc) override;
  WeakMemory::Clock tick() override { return memory_.tick(); }
  bool saw_stale_value() const override;
  bool parallel() const override { return false; }
  bool threads_exit() const override { return switcher_ == &thread_switcher(); }

  // The rest is for the hooks, on the running thread.

  // After each access. A write is followed by a point, since the plain accesses behind it may be
  // what another thread must get ahead of.
  void observe(const Access& access);
  void yield(void* pc);
  void pause(void* pc);
  // A long run of them may be a wait on a plain flag, which ends only if another thread runs.
  void count_plain_access(void* pc) {
    constexpr std::uint32_t kLongRun = 50'000;
    // After that the thread takes no more steps, so that the driver sees an endless loop as one.
    constexpr std::uint32_t kMostYields = 32;
    if (++running().plain_accesses == kLongRun && ++running().plain_yields <= kMostYields)
      yield(pc);
  }
  // By default it times out only when no other thread can move things on.
  Woken block(const Wait& wait);
  // By default the longest waiter first. Both return how many they reached.
  int wake(const volatile void* address, int most, std::uint64_t bits = ~std::uint64_t{0}) {
    return blocked_.empty() ? 0 : wake_blocked({address, bits}, most);
  }
  int requeue(WaitKey from, const volatile void* to, int most);
  std::optional<ThreadId> wake_one(WaitKey key);
  int waiters(const volatile void* address) const;
  // A step, at which the clock may leap.
  void read_clock(void* pc);
  // Of this run's threads, by ThreadId.
  std::span<const Identity> identities() const { return switcher_->identities().first(count_ + 1); }
  // Has another thread call `handle` before it does anything else. A wait of its ends for that.
  void interrupt(ThreadId thread, void (*handle)());
  // The target's random numbers, which follow Conditions::layout.
  Random& random() { return random_; }
  // A decision that switches no thread. It counts as a step of its own, also if it is not
  // `offered`, so that turning a behaviour off renumbers nothing.
  std::uint32_t choose_value(Decision::Kind kind, std::uint32_t options, bool offered = true);
  MemoryModel& memory() { return memory_; }
  bool has_weak_memory() const { return weak_; }
  // Null unless this run reuses freed memory.
  FreedBlocks* freed_blocks() { return setup_.conditions.reuses_heap ? &freed_blocks_ : nullptr; }
  // While a one-time initialiser runs, others may rightly wait for it, whatever is lock-free.
  void count_initialiser(int delta) { initialisers_ += delta; }

 private:
  ScheduledThread& running() { return *running_; }
  void set_running(ThreadId thread);
  void run_thread(ThreadId thread) override;
  std::optional<ThreadId> thread_ended(ThreadId thread) override;

  void count_step();
  void point(Offer::Reason reason);
  void give_way();
  void offer_a_switch(Position at, Offer::Reason reason);
  ThreadId decide(Position at, Offer::Reason reason, ThreadId by_default);
  bool strategy_decides() const;
  ThreadId stop_running();
  ThreadId stop_and_report_to_thread_0();
  void switch_to(ThreadId thread);
  bool has_gone_deeper();
  void handle_stall();
  void handle_idle();
  bool others_are_lock_free() const;
  void end_suspension();
  void trace(const Access& access);
  void add_to_trace(const Access& access);

  // In waiting.cpp.
  template <class Reach>
  int reach_waiters(WaitKey key, int most, Reach reach);
  int wake_blocked(WaitKey key, int most);
  void make_runnable(ScheduledThread& thread, Woken woken);
  bool times_out_early(const Wait& wait);
  void advance_clock(Nanoseconds to, bool early);
  bool jump_to_next_deadline(bool early);
  void let_time_pass();

  // In interrupts.cpp.
  void take_interruptions();
  void rouse(ScheduledThread& thread);
  // On a thread that was idle. Returns once it is roused, or at once after one if it has ended.
  void run_errands();
  void await_errands();

  static inline constinit std::uint64_t runs_begun_ = 0;

  RunLog& log_;
  std::function<void(Stuck)> on_stuck_;
  Setup setup_;
  Switcher* switcher_ = nullptr;
  Threads* bodies_ = nullptr;
  std::array<ScheduledThread, kMaxThreads + 1> threads_;
  ScheduledThread* running_ = nullptr;
  ThreadSet runnable_;
  ThreadSet blocked_;
  ThreadSet timed_;    // those of the blocked that have a deadline
  ThreadSet awaited_;  // by thread 0
  ThreadSet on_errand_;
  std::uint32_t count_ = 0;
  std::optional<ThreadId> suspended_;
  std::uint64_t steps_ = 0;
  std::uint64_t code_digest_ = 0;
  std::uint32_t offers_ = 0;
  std::uint32_t traced_ = 0;
  std::uint32_t stalled_ = 0;  // steps since the last progress
  std::uint32_t turn_ = 0;     // steps since then, or since the last switch
  int initialisers_ = 0;
  int indivisible_ = 0;
  bool weak_ = false;
  MemoryModel memory_;
  Nanoseconds passed_early_ = 0;
  std::uint32_t first_minute_ = 0;
  bool polled_ = false;  // some thread has given way or looked at the time, since time last passed
  Random random_{0};
  FreedBlocks freed_blocks_;
  InterleavingCoverage coverage_;
  Windows windows_;
};

}  // namespace refrace
