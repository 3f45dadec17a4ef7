#include "sched/scheduler.hpp"

#include "sched/sanitizer.hpp"
#include "sched/this_thread.hpp"

namespace refrace {

constinit thread_local ThisThread this_thread;

namespace {

constexpr std::uint32_t kShortestTurn = 128;
// How often a stall is looked into: for a wait that should time out, or a suspension to end.
constexpr std::uint32_t kStallCheck = 512;
constexpr std::uint32_t kFairAfter = Scheduler::kLivelockSteps / 10;

// Turns vary, and grow, so that threads which undo each other's work in step fall out of it.
bool turn_is_over(std::uint32_t turn, std::uint32_t stalled) {
  return turn > kShortestTurn + stalled / 32 && mix(stalled) % 16 == 0;
}

}  // namespace

Scheduler::Scheduler(RunLog& log, std::function<void(Stuck)> on_stuck)
    : log_(log), on_stuck_(std::move(on_stuck)) {}

void Scheduler::run(Threads& threads, std::uint32_t count) {
  bodies_ = &threads;
  switcher_ = setup_.conditions.real_threads || !fibers_available() ? &thread_switcher()
                                                                    : &fiber_switcher();
  for (ThreadId id = 0; id <= static_cast<ThreadId>(count); ++id) {
    threads_[id] = {.scheduler = this, .id = id, .spin = {}};
  }
  runnable_ = blocked_ = awaited_ = {};
  runnable_.add(0);
  suspended_.reset();
  steps_ = offers_ = stalled_ = turn_ = 0;
  code_digest_ = 0;
  initialisers_ = 0;
  set_running(0);
  log_.decision_count = 0;
  log_.trace.clear();
  coverage_.begin_execution();
  windows_.begin_execution(setup_.salt);
  weak_ = setup_.conditions.weak_memory && count < WeakMemory::kThreads;
  if (weak_) weak_memory_.reset();

  sanitizer::release(&threads_[0].resumed);
  switcher_->run(*this, count);
  sanitizer::acquire(&threads_[0].stopped);
  weak_ = false;
  freed_blocks_.release_all();
}

void Scheduler::release(char& edge) {
  sanitizer::release(&edge);
  if (weak_) weak_memory_.release(log_.running, &edge);
}

void Scheduler::acquire(char& edge) {
  sanitizer::acquire(&edge);
  if (weak_) weak_memory_.acquire(log_.running, &edge);
}

void Scheduler::run_thread(ThreadId thread) {
  this_thread.scheduled = &threads_[thread];
  this_thread.fences.reset();
  acquire(threads_[thread].resumed);
  sanitizer::shift_evictions(mix(setup_.salt, thread) % 4);
  bodies_->run_thread(thread);
}

std::optional<ThreadId> Scheduler::thread_ended(ThreadId thread) {
  bodies_->thread_ended(thread);
  this_thread.scheduled = nullptr;
  if (thread == 0) {
    release(running().stopped);
    return std::nullopt;
  }
  set_running(stop_and_report_to_thread_0());
  return log_.running;
}

void Scheduler::resume(ThreadId first, ThreadId last) {
  if (first > last) return;
  for (ThreadId id = first; id <= last; ++id) {
    release(threads_[id].resumed);
    threads_[id].fresh = true;
    runnable_.add(id);
    awaited_.add(id);
  }
  switch_to(stop_running());
  for (ThreadId id = first; id <= last; ++id) acquire(threads_[id].stopped);
}

void Scheduler::park() {
  switch_to(stop_and_report_to_thread_0());
  acquire(running().resumed);
}

ThreadId Scheduler::stop_and_report_to_thread_0() {
  release(running().stopped);
  awaited_.remove(log_.running);
  if (awaited_.empty()) runnable_.add(0);
  progress();
  return stop_running();
}

void Scheduler::enter_op(std::uint16_t index) {
  running().op = index;
  running().step = 0;
}

void Scheduler::progress() {
  ++log_.heartbeat;
  stalled_ = turn_ = 0;
  running().spin.reset();
}

bool Scheduler::set_lock_free(bool lock_free) {
  return std::exchange(running().lock_free, lock_free);
}

void Scheduler::set_running(ThreadId thread) {
  log_.running = thread;
  running_ = &threads_[thread];
}

void Scheduler::switch_to(ThreadId thread) {
  const ThreadId from = running().id;
  if (thread == from) return;
  turn_ = 0;
  set_running(thread);
  switcher_->pass(from, thread);
}

bool Scheduler::strategy_decides() const {
  return stalled_ < kFairAfter && log_.decision_count < kMaxDecisions;
}

[[gnu::always_inline]] inline ThreadId Scheduler::decide(Position at, Offer::Reason reason,
                                                         ThreadId by_default) {
  if (!strategy_decides()) return by_default;
  ++offers_;
  const bool may_suspend =
      reason == Offer::Reason::Step && running().lock_free && !suspended_ && initialisers_ == 0;
  const Choice choice = setup_.strategy->choose_thread(
      {at, reason, by_default, may_suspend, runnable_, code_digest_});
  if (choice.thread != by_default) {
    const auto kind = choice.suspend ? Decision::Kind::Suspend : Decision::Kind::Run;
    log_.decisions[log_.decision_count++] = {at, kind, choice.thread};
  }
  if (choice.suspend) {
    trace({.act = Act::Suspended});
    suspended_ = at.thread;
    runnable_.remove(at.thread);
  }
  return choice.thread;
}

std::uint32_t Scheduler::choose_value(Decision::Kind kind, std::uint32_t options) {
  // A spinning thread must see the newest value in the end.
  if (options < 2 || !strategy_decides() || running().spin.spinning()) return 0;
  const Position at = running().next_point();
  ++running().step;
  const std::uint32_t value = setup_.strategy->choose_value(at, kind, options);
  if (value != 0) log_.decisions[log_.decision_count++] = {at, kind, value};
  return value;
}

[[gnu::always_inline]] inline void Scheduler::point(Offer::Reason reason) {
  ScheduledThread& thread = running();
  const Position at = thread.next_point();
  ++thread.step;
  ++log_.heartbeat;
  ++steps_;
  ++turn_;
  if (++stalled_ % kStallCheck == 0) [[unlikely]]
    handle_stall();
  if (!std::exchange(thread.fresh, false) && runnable_.has_several()) offer_a_switch(at, reason);
}

void Scheduler::step() { point(Offer::Reason::Step); }

void Scheduler::offer_a_switch(Position at, Offer::Reason reason) {
  if (running().spin.spinning() || turn_is_over(turn_, stalled_)) reason = Offer::Reason::Yield;
  const bool yields = reason == Offer::Reason::Yield;
  switch_to(decide(at, reason, yields ? runnable_.after(at.thread) : at.thread));
}

// Returns the thread that runs in its place.
ThreadId Scheduler::stop_running() {
  ScheduledThread& thread = running();
  const Position at = thread.next_point();
  ++thread.step;
  runnable_.remove(at.thread);
  if (runnable_.empty()) handle_idle();
  const ThreadId next = runnable_.after(at.thread);
  turn_ = 0;
  return runnable_.has_several() ? decide(at, Offer::Reason::Stop, next) : next;
}

// A thread that is stuck in an operation which may lock, or behind one, breaks no promise.
bool Scheduler::others_are_lock_free() const {
  const ThreadSet others = awaited_.without(*suspended_);
  bool all = !others.empty() && initialisers_ == 0;
  others.for_each([&](ThreadId thread) { all &= threads_[thread].lock_free; });
  return all;
}

void Scheduler::end_suspension() {
  runnable_.add(*suspended_);
  suspended_.reset();
}

void Scheduler::handle_stall() {
  if (suspended_) {
    if (!others_are_lock_free()) {
      end_suspension();
    } else if (stalled_ >= kLivelockSteps) {
      on_stuck_(Stuck::NotLockFree);
    }
  }
  if (stalled_ >= kLivelockSteps) on_stuck_(Stuck::Livelock);
  if (stalled_ >= kFairAfter) time_out_a_waiter();
}

void Scheduler::handle_idle() {
  if (suspended_) {
    if (others_are_lock_free()) on_stuck_(Stuck::NotLockFree);
    end_suspension();
  } else if (!time_out_a_waiter()) {
    on_stuck_(Stuck::Deadlock);
  }
}

void Scheduler::make_runnable(ScheduledThread& thread) {
  blocked_.remove(thread.id);
  runnable_.add(thread.id);
}

template <class Filter>
ScheduledThread* Scheduler::longest_waiter(Filter filter) {
  ScheduledThread* longest = nullptr;
  blocked_.for_each([&](ThreadId id) {
    ScheduledThread& thread = threads_[id];
    if (filter(thread) && (longest == nullptr || thread.waiting_since < longest->waiting_since)) {
      longest = &thread;
    }
  });
  return longest;
}

bool Scheduler::time_out_a_waiter() {
  auto* waiter = longest_waiter([](const ScheduledThread& thread) { return thread.may_time_out; });
  if (waiter == nullptr) return false;
  waiter->timed_out = true;
  make_runnable(*waiter);
  return true;
}

bool Scheduler::block(const volatile void* address, bool may_time_out, void* pc) {
  ScheduledThread& thread = running();
  trace({.act = Act::Wait, .address = address, .pc = pc});
  thread.waits_on = address;
  thread.waiting_since = ++steps_;
  thread.may_time_out = may_time_out;
  thread.timed_out = false;
  blocked_.add(thread.id);
  switch_to(stop_running());
  return !thread.timed_out;
}

int Scheduler::wake(const volatile void* address, int most) {
  int woken = 0;
  for (; woken < most; ++woken) {
    auto* waiter =
        longest_waiter([&](const ScheduledThread& thread) { return thread.waits_on == address; });
    if (waiter == nullptr) break;
    make_runnable(*waiter);
  }
  return woken;
}

void Scheduler::yield(void* pc) {
  trace({.act = Act::Yield, .pc = pc});
  point(Offer::Reason::Yield);
}

void Scheduler::trace(const Access& access) {
  if (setup_.trace_clock != nullptr) log_.trace.add(log_.running, access, *setup_.trace_clock);
}

void Scheduler::observe(const Access& access) {
  trace(access);
  code_digest_ = code_digest_ * kGoldenGamma + reinterpret_cast<std::uintptr_t>(access.pc);
  const std::uint64_t site = stable_site(access.pc);
  ScheduledThread& thread = running();
  coverage_.observe(thread.id, access, site);
  if (thread.id != 0) windows_.add(site, thread.next_point());
  if (access.act != Act::Fence) thread.spin.observe(access);
  if (weak_) {
    if (is_atomic(access.act)) weak_memory_.record(log_.running, access);
    if (access.act == Act::Fence) weak_memory_.fence(log_.running, access.order);
    if (access.act == Act::Lock) weak_memory_.acquire(log_.running, access.address);
    if (access.act == Act::Unlock) weak_memory_.release(log_.running, access.address);
  }
  if (access.changes() && access.act != Act::Lock) step();
}

}  // namespace refrace
