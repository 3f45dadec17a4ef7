// Runs an execution's threads in parallel, each on a Boost.Thread, released together from a
// barrier. The calling thread runs none of them: it is the watchdog.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "protocol/record.hpp"
#include "sched/runner.hpp"
#include "stress/futex.hpp"

namespace refrace {

// How one execution is run.
struct Round {
  std::uint64_t seed = 0;
  std::uint32_t jitter_period = 0;  // a delay at one hook in this many; 0 is none
  std::uint32_t sleeps = 0;         // of the delays of one thread, at most
  bool threads_exit = false;        // fresh threads, in place of those that last
};

// There is one in a process, and it lasts as long as that does.
class FreeRunner final : public Runner {
 public:
  // `on_hang` must not return. The record has the threads' stacks by then.
  FreeRunner(Record& record, std::function<void()> on_hang);
  ~FreeRunner() override;

  void set_up(const Round& round) { round_ = round; }
  // Every thread stops for good at its next hook, so that what it finds there is no new finding.
  static void halt();

  void run(Threads& threads, std::uint32_t count) override;
  void resume(ThreadId first, ThreadId last) override;
  void park() override;
  void call_on(ThreadId thread, void (*errand)()) override;
  void enter_op(std::uint16_t) override {}
  void step() override;
  void let_others_settle() override {}
  bool let_own_threads_work(bool) override { return false; }
  bool has_met_own_threads() const override;
  void progress() override;
  bool set_lock_free(bool) override { return false; }
  bool fails_allocation(void*) override;
  WeakMemory::Clock tick() override { return {}; }
  bool saw_stale_value() const override { return false; }
  bool parallel() const override { return true; }
  bool threads_exit() const override { return round_.threads_exit; }

  struct Thread;

 private:
  using Crew = std::array<std::unique_ptr<Thread>, kMaxThreads + 1>;

  Crew& crew() { return round_.threads_exit ? exiting_ : lasting_; }
  void start(ThreadId id);
  void serve(Thread& self);
  void give_turn(Thread& thread);
  void await_turn(Thread& self);
  void take_turn(Thread& self);
  void count_one_stopped();
  void end_turn(Thread& self);
  void meet_at_barrier();
  void watch();
  static void on_thread_exit(void* value);

  Record& record_;
  std::function<void()> on_hang_;
  std::uint32_t cores_;
  pthread_key_t exit_key_{};
  Crew lasting_;
  Crew exiting_;

  Round round_;
  Threads* bodies_ = nullptr;
  std::uint32_t resumed_ = 0;  // how many threads thread 0 is waiting for
  Latch barrier_;
  std::atomic<std::uint32_t> running_ = 0;  // of those, and errands
  Latch round_over_;
};

}  // namespace refrace
