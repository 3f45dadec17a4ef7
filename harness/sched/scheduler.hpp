// Runs threads one at a time, and decides at each point which goes on.
//
// The default is to keep running one thread until it blocks, ends, spins or has run long, and then
// to take the next in a ring. That default is fair, and is part of the .ops format: a schedule
// lists only the departures from it.
#pragma once

#include <array>
#include <bitset>
#include <csetjmp>
#include <functional>

#include "memory/freed_blocks.hpp"
#include "memory/memory_model.hpp"
#include "sched/interleaving_coverage.hpp"
#include "sched/repeat_watch.hpp"
#include "sched/run_log.hpp"
#include "sched/runner.hpp"
#include "sched/scheduled_thread.hpp"
#include "sched/strategy.hpp"
#include "sched/switcher.hpp"
#include "sched/thread_storage.hpp"
#include "sched/virtual_clock.hpp"
#include "sched/windows.hpp"

namespace refrace {

enum class Stuck : std::uint8_t { Deadlock, Livelock, NotLockFree, TooManyThreads, TooManySteps };
inline constexpr const char* kTooManyThreads =
    "the target has more than 254 threads that are running or have yet to be joined, which is "
    "refrace's limit";
static_assert(kThreadSlots == 255);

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
    bool is_test = false;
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
  // As a run begins, for each thread that an earlier one has left running.
  static inline constinit void (*on_lasting_thread)(OwnThread& thread) = nullptr;
  // The latest in this process, or null.
  static Scheduler* instance() { return instance_; }
  // In this process.
  static std::uint64_t runs_begun() { return runs_begun_; }

  // `on_stuck` must not return.
  Scheduler(RunLog& log, std::function<void(Stuck)> on_stuck);
  ~Scheduler() override { instance_ = nullptr; }

  void on_stuck(std::function<void(Stuck)> handler) { on_stuck_ = std::move(handler); }

  // For the next run.
  void set_up(const Setup& setup) { setup_ = setup; }
  InterleavingCoverage& coverage() { return coverage_; }
  // Of the last run.
  std::uint64_t steps() const { return steps_; }
  std::uint32_t offers() const { return offers_; }
  const Windows& windows() const { return windows_; }
  ThreadId last_thread() const { return last_; }

  void run(Threads& threads, std::uint32_t count) override;
  void resume(ThreadId first, ThreadId last) override;
  void park() override;
  void call_on(ThreadId thread, void (*errand)()) override;
  void enter_op(std::uint16_t index) override;
  void step() override;
  void let_others_settle() override;
  bool let_own_threads_work(bool time_passes) override;
  bool has_met_own_threads() const override { return births_ != 0; }
  void progress() override;
  bool set_lock_free(bool lock_free) override;
  bool fails_allocation(void* pc) override;
  WeakMemory::Clock tick() override { return memory_.tick(); }
  bool saw_stale_value() const override;
  bool parallel() const override { return false; }
  bool threads_exit() const override { return switcher_ == &thread_switcher(); }

  // Whether a thread that the target has started is running, or has yet to be joined.
  bool has_own_threads() const { return unreleased_ != 0; }
  // Between these the calling thread is thread 0 of a run that leaves the log as it is.
  void begin_aside();
  void end_aside();

  // Runs `main` as thread 0, until some thread calls end_test(). abandon_threads() must follow.
  void run_test(void (*main)(ScheduledThread& self));
  [[noreturn]] void end_test();
  void release_freed_blocks() { freed_blocks_.release_all(); }
  // Those that have not ended never go on. `see_memory` gets their stacks and their storage first.
  void abandon_threads(const std::function<void(std::span<const std::byte>)>& see_memory);
  // Calls it on each of a test's threads that has begun and not ended.
  using Visit = std::function<void(ScheduledThread&)>;
  void visit_threads(const Visit& visit);
  bool has_deadline(const ScheduledThread& thread) const { return timed_.has(thread.id); }
  bool is_blocked(const ScheduledThread& thread) const { return blocked_.has(thread.id); }

  // The rest is for the hooks, on the running thread.

  // The new thread calls `body`, at some later point.
  ScheduledThread& spawn(void (*body)(ScheduledThread& self), void* pc);
  // The latest to have had this handle. Null if it is none of the pool's.
  ScheduledThread* own_thread(pthread_t handle);
  static Identity identity_of(const ScheduledThread& own) {
    return pool_switcher().identities()[own.carrier];
  }
  Woken await_end(ScheduledThread& other, Nanoseconds deadline, void* pc);
  // For one that has ended.
  void join(ScheduledThread& other, void* pc);
  void detach(ScheduledThread& thread);
  void await_own_threads(void* pc);

  bool runs_test() const { return setup_.is_test; }
  // In a test, in place of count_plain_access().
  void before_plain_access(const volatile void* address, bool writes, void* pc);
  // Before the point that comes before an access.
  void intend(const volatile void* address, void* pc) {
    intents_[log_.running] = {address, pc, true};
  }

  // After each access. A write is followed by a point, since the plain accesses behind it may be
  // what another thread must get ahead of.
  void observe(const Access& access);
  void yield(void* pc, Point kind = Point::Idle);
  void pause(void* pc);
  // A long run of them may be a wait on a plain flag, which ends only if another thread runs.
  void count_plain_access(void* pc) {
    constexpr std::uint32_t kLongRun = 50'000;
    if (++running().plain_accesses == kLongRun) interrupt_plain_run(pc);
  }
  // Before one that `speculative_reads` may excuse. Its harm is a torn value, which takes a switch.
  void before_speculative_read(void* pc);
  // Outside the time in which threads run at once. See ThisThread::sites_met.
  void note_site(void* pc);
  // By default it times out only when no other thread can move things on.
  Woken block(const Wait& wait);
  // By default the longest waiter first. Both return how many they reached.
  int wake(const volatile void* address, int most, std::uint64_t bits = ~std::uint64_t{0}) {
    memory_.consult(address, true);
    return blocked_.empty() ? 0 : wake_blocked({address, bits}, most);
  }
  int requeue(WaitKey from, const volatile void* to, int most);
  std::optional<ThreadId> wake_one(WaitKey key);
  int waiters(const volatile void* address) const;
  // A step, at which the clock may leap.
  void read_clock(void* pc);
  // Of this run's threads, by ThreadId.
  std::span<const Identity> identities();
  // Has another thread call `handle` before it does anything else. A wait of its ends for that.
  void interrupt(ThreadId thread, void (*handle)());
  // The target's random numbers, which follow Conditions::layout.
  Random& random() {
    if (watcher_ != nullptr) watcher_->used(Facility::RandomNumbers);
    return random_;
  }
  // A decision that switches no thread. It counts as a step of its own, also if it is not
  // `offered`, so that turning a behaviour off renumbers nothing.
  std::uint32_t choose_value(Decision::Kind kind, std::uint32_t options, bool offered = true);
  // The same, for the age of the value that a load sees.
  std::uint32_t choose_age(const volatile void* address, std::uint32_t options);
  MemoryModel& memory() { return memory_; }
  bool has_weak_memory() const { return weak_; }
  // Null unless this run reuses freed memory.
  FreedBlocks* freed_blocks() { return setup_.conditions.reuses_heap ? &freed_blocks_ : nullptr; }
  // While a one-time initialiser runs, others may rightly wait for it, whatever is lock-free.
  void count_initialiser(int delta) { initialisers_ += delta; }

 private:
  struct Pooled {
    bool started = false;
    std::jmp_buf base;  // beneath the frames of each of its threads
    const ThreadStorage* storage = nullptr;
  };
  // What a run aside puts back.
  struct Aside {
    Setup setup;
    std::uint64_t steps;
    std::uint32_t offers;
    ThreadId running;
    bool generous_timeout;
  };

  ScheduledThread& running() { return *running_; }
  ScheduledThread& at(ThreadId thread) const { return *threads_[thread]; }
  void begin_run(std::uint32_t count);
  void begin_concurrency(ThreadId last);
  void set_running(ThreadId thread);
  void run_thread(ThreadId thread) override;
  std::optional<Carrier> thread_ended(ThreadId thread) override;

  void count_step();
  void set_watcher(StepWatcher* watcher);
  void tell_watcher(Point kind, bool all_waited = false);
  void point(Offer::Reason reason, Point kind);
  void give_way(Point kind = Point::Idle);
  void step_after_long_run();
  void interrupt_plain_run(void* pc);
  void offer_a_switch(Position at, Offer::Reason reason);
  ThreadId decide(Position at, Offer::Reason reason, ThreadId by_default);
  bool strategy_decides() const;
  ThreadId stop_running();
  ThreadId stop_and_report_to_thread_0();
  void note_decision(Position at, Decision::Kind kind, std::uint32_t value);
  void switch_to(ThreadId thread);
  void pass(ScheduledThread& from, Carrier to);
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
  Nanoseconds next_deadline() const;
  bool jump_to_next_deadline(bool early);
  void let_time_pass(Nanoseconds at_most_until = kNever);

  // In interrupts.cpp.
  void take_interruptions();
  void rouse(ScheduledThread& thread);
  // On a thread that was idle. Returns once it is roused, or at once after one if it has ended.
  void run_errands();
  void await_errands();

  // In own_threads.cpp.
  static void serve(Carrier carrier);
  // Returns what runs next.
  Carrier live(ScheduledThread& thread);
  ScheduledThread& unused_pooled_thread();
  ThreadId slot_for_child();
  ThreadName name_for_child();
  void seat(ScheduledThread& thread, ThreadId slot, bool had_others);
  void seat_on(ThreadId slot, Carrier carrier);
  void seat_threads(std::uint32_t count);
  void order_in(ScheduledThread& thread);
  void take_in_lasting_threads();
  bool own_thread_has_backlog() const;
  void release(ScheduledThread& thread, std::optional<ThreadId> heir);

  // In test_runs.cpp.
  [[gnu::noinline]] void answer_visits(ScheduledThread& self);
  bool waits_for_itself();
  void watch_test();
  void handle_stall_in_test();
  void watch_for_livelock();
  bool is_recent(std::uint64_t step, std::uint32_t within) const {
    return step != 0 && steps_ - step < within;
  }
  void let_work_take_time();

  static inline constinit Scheduler* instance_ = nullptr;
  static inline constinit std::uint64_t runs_begun_ = 0;

  RunLog& log_;
  std::function<void(Stuck)> on_stuck_;
  Setup setup_;
  Switcher* switcher_ = nullptr;
  Threads* bodies_ = nullptr;
  std::array<ScheduledThread, kCarriers> by_carrier_;
  std::array<ScheduledThread*, kThreadSlots> threads_{};
  std::array<Intent, kThreadSlots> intents_{};
  std::array<Identity, kThreadSlots> identities_;
  std::array<Pooled, kThreadSlots> pool_;
  ScheduledThread* running_ = nullptr;
  ThreadSet runnable_;
  ThreadSet blocked_;
  ThreadSet timed_;    // those of the blocked that have a deadline
  ThreadSet awaited_;  // by thread 0
  ThreadSet on_errand_;
  ThreadId count_ = 0;            // of the program's threads, beside thread 0
  ThreadId last_ = 0;             // of the slots in use
  std::uint32_t unreleased_ = 0;  // of the target's threads
  std::uint64_t births_ = 0;
  std::optional<Aside> aside_;
  const Visit* visit_ = nullptr;
  Carrier visitor_ = 0;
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
  // For tests.
  std::uint64_t clock_read_at_ = 0;        // the step
  std::uint64_t gave_way_at_ = 0;          // likewise, of a yield or a timed wait
  std::uint64_t idle_at_ = 0;              // likewise, of the latest time that every thread waited
  std::uint64_t next_passing_ = 0;         // the step at which work next takes time
  std::uint64_t births_at_last_look_ = 0;  // whether it should
  Nanoseconds pace_ = 0;
  RepeatWatch repeats_;
  Random random_{0};
  FreedBlocks freed_blocks_;
  InterleavingCoverage coverage_;
  Windows windows_;
  std::bitset<16384> sites_met_;
};

}  // namespace refrace
