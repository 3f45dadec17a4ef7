#include "stress/free_runner.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>

#include <boost/thread/thread_only.hpp>

#include "hooks/threads/threads.hpp"
#include "memory/sanitizer.hpp"
#include "sched/switcher.hpp"
#include "sched/this_thread.hpp"
#include "sched/thread_stack.hpp"
#include "stress/jitter.hpp"
#include "stress/watchdog.hpp"

namespace refrace {

struct FreeRunner::Thread {
  FreeRunner* runner = nullptr;
  Watched watched;
  Latch turn;
  void (*errand)() = nullptr;  // `turn` publishes it
  Jitter jitter;
  int exit_rounds = 0;
  // Only the addresses matter: TSan keeps the two edges of Runner::resume under them.
  char resumed = 0;
  char stopped = 0;
  boost::thread thread;
  std::array<char, 64> apart{};  // from the next thread's cache line
};

namespace {

constinit thread_local FreeRunner::Thread* current = nullptr;
// Of a thread that the target has started, which belongs to no round.
constinit thread_local Jitter jitter_of_own_thread;
// Relaxed at both ends, both: they guard no data.
constinit std::atomic<std::uint64_t> seed_for_own_threads = 0;  // 0 for no jitter
constinit std::atomic<bool> halted = false;

void on_step() {
  if (halted.load(std::memory_order_relaxed)) sleep_forever();
  (current != nullptr ? current->jitter : jitter_of_own_thread).step();
}

void on_step_of_own_thread() {
  constexpr std::uint32_t kPeriod = 12;
  constinit thread_local std::uint64_t seed = 0;
  if (const auto latest = seed_for_own_threads.load(std::memory_order_relaxed); latest != seed) {
    seed = latest;
    jitter_of_own_thread = {mix(seed, pthread_self()), seed == 0 ? 0 : kPeriod, 2};
  }
  on_step();
}

std::uint32_t usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

FreeRunner::FreeRunner(Record& record, std::function<void()> on_hang)
    : record_(record), on_hang_(std::move(on_hang)), cores_(usable_cores()) {
  pthread_key_create(&exit_key_, on_thread_exit);
  on_step_of_free_thread(on_step_of_own_thread);
  // Threads inherit this. By default the kernel would add 50 microseconds to each sleep.
  prctl(PR_SET_TIMERSLACK, 1);
}

// The lasting threads stay asleep until the process ends, on memory that must outlive them.
FreeRunner::~FreeRunner() {
  for (auto& thread : lasting_) std::ignore = thread.release();
}

void FreeRunner::halt() { halted.store(true, std::memory_order_relaxed); }

bool FreeRunner::fails_allocation(void*) { return current->jitter.fails_allocation(); }

void FreeRunner::start(ThreadId id) {
  Thread& thread = *(crew()[id] = std::make_unique<Thread>());
  thread.runner = this;
  thread.watched.id = id;
  const StartingEngineThreads starting;
  thread.thread = boost::thread(target_thread_attributes(), [this, &thread] { serve(thread); });
}

void FreeRunner::run(Threads& threads, std::uint32_t count) {
  bodies_ = &threads;
  for (std::uint32_t id = 0; id <= count; ++id) {
    if (crew()[id] == nullptr) start(id);
    crew()[id]->jitter = {mix(round_.seed, id), id == 0 ? 0 : round_.jitter_period, round_.sleeps};
  }
  seed_for_own_threads.store(round_.jitter_period != 0 ? round_.seed : 0,
                             std::memory_order_relaxed);
  round_over_.reset(1);
  give_turn(*crew()[0]);
  watch();
  sanitizer::acquire(&crew()[0]->stopped);
  for (auto& thread : exiting_) {
    if (thread != nullptr) std::exchange(thread, nullptr)->thread.join();
  }
}

void FreeRunner::watch() {
  std::vector<Watched*> threads;
  for (const auto& thread : crew()) {
    if (thread != nullptr) threads.push_back(&thread->watched);
  }
  Watchdog watchdog(threads);
  for (++record_.log.heartbeat; !round_over_.wait_for(Watchdog::kBetweenLooks);) {
    // The driver's own watchdog is needed only if this one stops.
    ++record_.log.heartbeat;
    if (!watchdog.sees_hang()) continue;
    halt();
    watchdog.record_stacks(record_.free_run);
    on_hang_();
  }
}

void FreeRunner::serve(Thread& self) {
  current = &self;
  // Relaxed: see Watched.
  self.watched.kernel_id.store(gettid(), std::memory_order_relaxed);
  name_this_thread(self.watched.id);
  this_thread.on_free_step = on_step;
  for (;;) {
    take_turn(self);
    this_thread.fences.reset();
    sanitizer::shift_evictions(mix(round_.seed, self.watched.id) % 4);
    bodies_->run_thread(self.watched.id);
    if (round_.threads_exit) break;
    bodies_->thread_ended(self.watched.id);
    end_turn(self);
  }
  pthread_setspecific(exit_key_, &self);
}

// Waits out the target's own key destructors. The sanitizers tear down in the very last round.
void FreeRunner::on_thread_exit(void* value) {
  auto& self = *static_cast<Thread*>(value);
  FreeRunner& runner = *self.runner;
  if (++self.exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
    pthread_setspecific(runner.exit_key_, value);
    return;
  }
  runner.bodies_->thread_ended(self.watched.id);
  this_thread.on_free_step = nullptr;
  runner.end_turn(self);
}

void FreeRunner::give_turn(Thread& thread) {
  thread.watched.set_active(true);
  sanitizer::release(&thread.resumed);
  thread.turn.count_down();
}

void FreeRunner::call_on(ThreadId id, void (*errand)()) {
  // Relaxed: the caller is counted still, so no thread can see 0 meanwhile.
  running_.fetch_add(1, std::memory_order_relaxed);
  Thread& thread = *crew()[id];
  thread.errand = errand;
  thread.turn.count_down();
}

void FreeRunner::count_one_stopped() {
  // Acq_rel: each pairs with the next, so the last passes on what all have done.
  if (running_.fetch_sub(1, std::memory_order_acq_rel) == 1) crew()[0]->turn.count_down();
}

void FreeRunner::await_turn(Thread& self) {
  for (;;) {
    self.turn.wait();
    self.turn.reset(1);
    void (*const errand)() = std::exchange(self.errand, nullptr);
    if (errand == nullptr) return;
    self.watched.set_active(true);
    errand();
    self.watched.set_active(false);
    sanitizer::release(&self.stopped);
    count_one_stopped();
  }
}

void FreeRunner::take_turn(Thread& self) {
  await_turn(self);
  sanitizer::acquire(&self.resumed);
  if (self.watched.id != 0) meet_at_barrier();
}

void FreeRunner::end_turn(Thread& self) {
  self.watched.progress();
  self.watched.set_active(false);
  sanitizer::release(&self.stopped);
  if (self.watched.id != 0) return count_one_stopped();
  round_over_.count_down();
}

// Waking takes longer than a short round, so threads that have a core each wait awake.
void FreeRunner::meet_at_barrier() {
  constexpr auto kLongestSpin = std::chrono::microseconds(60);
  using Clock = std::chrono::steady_clock;
  barrier_.count_down();
  if (resumed_ <= cores_) {
    for (const auto until = Clock::now() + kLongestSpin; !barrier_.is_open();) {
      if (Clock::now() > until) break;
    }
  }
  barrier_.wait();
}

void FreeRunner::resume(ThreadId first, ThreadId last) {
  if (first > last) return;
  resumed_ = last - first + 1;
  barrier_.reset(resumed_);
  // Relaxed: give_turn() publishes it.
  running_.store(resumed_, std::memory_order_relaxed);
  // The kernel tends to run threads in the order in which they woke.
  const std::uint32_t offset = mix(round_.seed) % resumed_;
  for (std::uint32_t i = 0; i < resumed_; ++i) give_turn(*crew()[first + (i + offset) % resumed_]);
  current->watched.set_active(false);
  await_turn(*current);
  current->watched.set_active(true);
  for (ThreadId id = first; id <= last; ++id) sanitizer::acquire(&crew()[id]->stopped);
}

void FreeRunner::park() {
  end_turn(*current);
  take_turn(*current);
}

void FreeRunner::step() { on_step(); }

bool FreeRunner::has_met_own_threads() const { return target_started_a_thread(); }

void FreeRunner::progress() {
  if (current == nullptr) return;
  current->watched.progress();
  current->jitter.progress();
}

}  // namespace refrace
