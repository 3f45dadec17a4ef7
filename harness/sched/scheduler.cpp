#include "sched/scheduler.hpp"

#include <algorithm>
#include <cstdlib>

#include "memory/sanitizer.hpp"
#include "sched/this_thread.hpp"

namespace refrace {

constinit thread_local ThisThread this_thread;

namespace {

constexpr std::uint32_t kShortestTurn = 128;
// Its turns grow with its length, so that a schedule needs few lines to hold a thread back.
constexpr std::uint32_t kShortestTurnInTest = 1000;
// How often a stall is looked into: for time to pass, or a suspension to end.
constexpr std::uint32_t kStallCheck = 64;
constexpr std::uint32_t kSuspensionCheck = 8 * kStallCheck;
constexpr std::uint32_t kFairAfter = Scheduler::kLivelockSteps / 10;

// Turns vary, and grow, so that threads which undo each other's work in step fall out of it.
bool turn_is_over(std::uint32_t turn, std::uint32_t stalled) {
  return turn > kShortestTurn + stalled / 32 && mix(stalled) % 16 == 0;
}

}  // namespace

Scheduler::Scheduler(RunLog& log, std::function<void(Stuck)> on_stuck)
    : log_(log), on_stuck_(std::move(on_stuck)) {
  instance_ = this;
}

void Scheduler::set_watcher(StepWatcher* watcher) {
  watcher_ = watcher;
  memory_.set_watcher(watcher);
}

void Scheduler::tell_watcher(Point kind, bool all_waited) {
  watcher_->reached({kind, log_.running, std::exchange(intents_[log_.running], {}), runnable_,
                     memory_.is_concurrent(), strategy_decides(), all_waited});
}

void Scheduler::begin_run(std::uint32_t count) {
  set_watcher(setup_.strategy->watcher());
  seat_threads(count);
  ++runs_begun_;
  rouse(at(0));
  suspended_.reset();
  steps_ = offers_ = stalled_ = turn_ = 0;
  code_digest_ = 0;
  initialisers_ = 0;
  set_running(0);
  log_.decision_count = 0;
  log_.trace.clear();
  traced_ = 0;
  coverage_.begin_execution();
  sites_met_.reset();
  windows_.begin_execution(setup_.salt);
  weak_ = setup_.conditions.weak_memory && count < WeakMemory::kThreads;
  first_minute_ = virtual_clock.begin_execution(setup_.conditions.minute);
  log_.first_minute = 0;
  polled_ = false;
  passed_early_ = 0;
  log_.generous_timeout = false;
  random_ = Random(setup_.conditions.layout);
}

void Scheduler::begin_concurrency(ThreadId last) {
  memory_.begin_concurrency(last, {setup_.checks_races, weak_, setup_.trace_clock != nullptr});
}

void Scheduler::run(Threads& threads, std::uint32_t count) {
  bodies_ = &threads;
  switcher_ = setup_.conditions.real_threads || !fibers_available() ? &thread_switcher()
                                                                    : &fiber_switcher();
  begin_run(count);
  sanitizer::release(&at(0).resumed);
  switcher_->run(*this, count);
  sanitizer::acquire(&at(0).stopped);
  memory_.end_concurrency();
  set_watcher(nullptr);
  weak_ = false;
  log_.clock_is_old = virtual_clock.is_old();
  freed_blocks_.release_all();
}

void Scheduler::run_thread(ThreadId thread) {
  this_thread.scheduled = &at(thread);
  this_thread.fences.reset();
  memory_.set_stack_top(thread, __builtin_frame_address(0));
  if (thread == 0 && last_ != count_) take_in_lasting_threads();
  run_errands();
  if (at(thread).ended) return;
  sanitizer::acquire(&at(thread).resumed);
  sanitizer::shift_evictions(mix(setup_.salt, thread) % 4);
  bodies_->run_thread(thread);
}

std::optional<Carrier> Scheduler::thread_ended(ThreadId thread) {
  // A fiber that ran again only for an errand.
  if (running().ended) {
    this_thread.scheduled = nullptr;
    set_running(stop_running());
    return running().carrier;
  }
  if (thread == 0) await_errands();
  if (on_thread_end != nullptr) on_thread_end(*this, thread);
  bodies_->thread_ended(thread);
  running().ended = true;
  this_thread.scheduled = nullptr;
  if (thread == 0) {
    sanitizer::release(&running().stopped);
    return std::nullopt;
  }
  set_running(stop_and_report_to_thread_0());
  return running().carrier;
}

void Scheduler::resume(ThreadId first, ThreadId last) {
  if (first > last) return;
  for (ThreadId id = first; id <= last; ++id) {
    sanitizer::release(&at(id).resumed);
    at(id).fresh = true;
    rouse(at(id));
    awaited_.add(id);
    if (last_ != count_) memory_.order_after(id, 0);
  }
  // Once the target has started a thread, the concurrency lasts to the end of the run.
  if (first != last && last_ == count_) begin_concurrency(last);
  running().idle = true;
  switch_to(stop_running());
  run_errands();
  await_errands();
  if (last_ == count_) memory_.end_concurrency();
  for (ThreadId id = first; id <= last; ++id) {
    memory_.order_after(0, id);
    sanitizer::acquire(&at(id).stopped);
  }
}

void Scheduler::park() {
  switch_to(stop_and_report_to_thread_0());
  run_errands();
  sanitizer::acquire(&running().resumed);
}

ThreadId Scheduler::stop_and_report_to_thread_0() {
  sanitizer::release(&running().stopped);
  awaited_.remove(log_.running);
  running().idle = true;
  if (awaited_.empty()) rouse(at(0));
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
  coverage_.note_progress(log_.running);
}

bool Scheduler::saw_stale_value() const {
  const auto decisions = std::span(log_.decisions).first(log_.decision_count);
  return std::ranges::count(decisions, Decision::Kind::Stale, &Decision::kind) != 0;
}

bool Scheduler::set_lock_free(bool lock_free) {
  return std::exchange(running().lock_free, lock_free);
}

bool Scheduler::fails_allocation(void* pc) {
  if (choose_value(Decision::Kind::BadAlloc, 2) == 0) return false;
  trace({.act = Act::BadAlloc, .pc = pc});
  return true;
}

void Scheduler::set_running(ThreadId thread) {
  log_.running = thread;
  ++log_.switches;
  running_ = &at(thread);
  memory_.set_running(thread);
}

[[gnu::always_inline]] inline void Scheduler::pass(ScheduledThread& from, Carrier to) {
  switcher_->pass(from.carrier, to);
  if (visit_ != nullptr) [[unlikely]]
    answer_visits(from);
}

void Scheduler::switch_to(ThreadId thread) {
  ScheduledThread& from = running();
  if (thread == from.id) return;
  turn_ = 0;
  set_running(thread);
  pass(from, running().carrier);
}

void Scheduler::end_test() {
  pass(running(), kCaller);
  std::abort();
}

void Scheduler::note_decision(Position point, Decision::Kind kind, std::uint32_t value) {
  const ThreadName& name = at(point.thread).name;
  Decision& decision = log_.decisions[log_.decision_count++];
  decision = {{name.root, point.op, point.step}, kind, value, name.path};
  if (!decision.switches()) return;
  decision.path_of_next = at(value).name.path;
  decision.value = at(value).name.root;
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
      {at, reason, by_default, may_suspend, runnable_, code_digest_, intents_});
  if (choice.thread != by_default) {
    const auto kind = choice.suspend ? Decision::Kind::Suspend : Decision::Kind::Run;
    note_decision(at, kind, choice.thread);
  }
  if (choice.suspend) {
    trace({.act = Act::Suspended});
    suspended_ = at.thread;
    runnable_.remove(at.thread);
  }
  return choice.thread;
}

std::uint32_t Scheduler::choose_value(Decision::Kind kind, std::uint32_t options, bool offered) {
  // A spinning thread must see the newest value in the end.
  if (options < 2 || !strategy_decides() || running().spin.spinning()) return 0;
  const Position at = running().next_point();
  ++running().step;
  if (!offered) return 0;
  const std::uint32_t value = setup_.strategy->choose_value(at, kind, options);
  if (value != 0) note_decision(at, kind, value);
  return value;
}

// The first load after a spin is no part of it. Its choice shares the step of the point that
// follows.
std::uint32_t Scheduler::choose_age(const volatile void* address, std::uint32_t options) {
  const SpinDetector& spin = running().spin;
  if (!spin.spinning()) return choose_value(Decision::Kind::Stale, options);
  if (options < 2 || !strategy_decides() || spin.has_looked_at(address)) return 0;
  const Position at = running().next_point();
  const std::uint32_t age = setup_.strategy->choose_value(at, Decision::Kind::Stale, options);
  if (age != 0) note_decision(at, Decision::Kind::Stale, age);
  return age;
}

void Scheduler::count_step() {
  ++log_.heartbeat;
  ++steps_;
  ++turn_;
  running().plain_accesses = 0;
  if (++stalled_ % kStallCheck == 0) [[unlikely]]
    handle_stall();
  if (setup_.is_test) watch_test();
}

[[gnu::always_inline]] inline void Scheduler::point(Offer::Reason reason, Point kind) {
  ScheduledThread& thread = running();
  const Position at = thread.next_point();
  ++thread.step;
  count_step();
  if (watcher_ != nullptr) [[unlikely]]
    tell_watcher(thread.fresh || indivisible_ != 0 ? Point::Idle : kind);
  if (!std::exchange(thread.fresh, false) && runnable_.has_several()) offer_a_switch(at, reason);
}

void Scheduler::step() { point(Offer::Reason::Step, Point::BeforeAct); }

void Scheduler::step_after_long_run() { point(Offer::Reason::Step, Point::LongRun); }

void Scheduler::let_others_settle() {
  constexpr int kMostTurns = 256;
  for (int turn = 0; turn < kMostTurns; ++turn) {
    bool settled = true;
    runnable_.without(running().id).for_each([&](ThreadId id) { settled &= at(id).gave_way; });
    if (settled) return;
    point(Offer::Reason::Yield, Point::Settle);
    if (watcher_ != nullptr && watcher_->leads()) return;
  }
}

void Scheduler::before_speculative_read(void* pc) {
  if (running().id != 0) windows_.add(stable_site(pc), running().next_point());
  step();
}

void Scheduler::note_site(void* pc) {
  auto met = sites_met_[stable_site(pc) % sites_met_.size()];
  this_thread.sites_met += met ? 0 : 1;
  met = true;
}

void Scheduler::give_way(Point kind) {
  running().step_as_it_gave_way = running().step;
  gave_way_at_ = steps_;
  polled_ = true;
  point(Offer::Reason::Yield, kind);
}

void Scheduler::offer_a_switch(Position at, Offer::Reason reason) {
  if (indivisible_ != 0) return;
  running().gave_way = reason == Offer::Reason::Yield || running().spin.spinning();
  if (running().gave_way || (!setup_.is_test && turn_is_over(turn_, stalled_))) {
    reason = Offer::Reason::Yield;
  } else if (setup_.is_test && turn_ > kShortestTurnInTest + steps_ / 8) {
    reason = Offer::Reason::Turn;
    turn_ = 0;
  }
  const bool yields = reason != Offer::Reason::Step;
  switch_to(decide(at, reason, yields ? runnable_.after(at.thread) : at.thread));
  if (running().interruption != nullptr) [[unlikely]]
    take_interruptions();
}

// Returns the thread that runs in its place.
ThreadId Scheduler::stop_running() {
  ScheduledThread& thread = running();
  const Position at = thread.next_point();
  ++thread.step;
  runnable_.remove(at.thread);
  const bool all_wait = runnable_.empty();
  if (all_wait) handle_idle();
  if (watcher_ != nullptr) tell_watcher(Point::Stop, all_wait);
  const ThreadId next = runnable_.after(at.thread);
  turn_ = 0;
  return runnable_.has_several() ? decide(at, Offer::Reason::Stop, next) : next;
}

// A thread that is stuck in an operation which may lock, or behind one, breaks no promise.
bool Scheduler::others_are_lock_free() const {
  const ThreadSet others = awaited_.without(*suspended_);
  bool all = !others.empty() && initialisers_ == 0;
  others.for_each([&](ThreadId thread) { all &= at(thread).lock_free; });
  return all;
}

void Scheduler::end_suspension() {
  runnable_.add(*suspended_);
  suspended_.reset();
}

bool Scheduler::has_gone_deeper() {
  constexpr std::uintptr_t kTellingDepth = 16 << 10;
  const auto here = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  std::uintptr_t& mark = running().stack_mark;
  if (mark == 0) mark = here;
  if (here + kTellingDepth > mark) return false;
  mark = here;
  return true;
}

void Scheduler::handle_stall() {
  if (setup_.is_test) return handle_stall_in_test();
  // A recursion is no livelock: it ends, if only by overflowing its stack.
  if (stalled_ > kLivelockSteps / 2 && has_gone_deeper()) stalled_ = kLivelockSteps / 2;
  if (stalled_ >= kLivelockSteps && !suspended_ && own_thread_has_backlog())
    stalled_ = kLivelockSteps / 2;
  if (suspended_ && (stalled_ % kSuspensionCheck == 0 || stalled_ >= kLivelockSteps)) {
    if (!others_are_lock_free()) {
      end_suspension();
    } else if (stalled_ >= kLivelockSteps) {
      on_stuck_(Stuck::NotLockFree);
    }
  }
  if (stalled_ >= kLivelockSteps) {
    // A thread of the target's may well poll for ever.
    bool program_runs = false;
    for (ThreadId id = 0; id <= count_; ++id) program_runs |= runnable_.has(id) || timed_.has(id);
    on_stuck_(program_runs ? Stuck::Livelock : Stuck::Deadlock);
  }
  if (virtual_clock.is_watched()) let_time_pass();
}

void Scheduler::handle_idle() {
  if (suspended_ && !others_are_lock_free()) return end_suspension();
  idle_at_ = steps_;
  if (!jump_to_next_deadline(suspended_.has_value())) {
    on_stuck_(suspended_ ? Stuck::NotLockFree : Stuck::Deadlock);
  }
}

void Scheduler::yield(void* pc, Point kind) {
  trace({.act = Act::Yield, .pc = pc});
  give_way(kind);
}

void Scheduler::interrupt_plain_run(void* pc) {
  // After that the thread takes no more steps, so that the driver sees an endless loop as one.
  constexpr std::uint32_t kMostYields = 32;
  if (++running().plain_yields > kMostYields) return;
  // A strategy that let it spin through them all would make a hang of a wait that ends.
  if (running().plain_yields > kMostYields / 2) stalled_ = std::max(stalled_, kFairAfter);
  yield(pc, Point::LongRun);
}

// A back-off is many in a row, and one yield.
void Scheduler::pause(void* pc) {
  constexpr std::uint32_t kPausesPerYield = 1024;
  if (running().pauses++ % kPausesPerYield == 0) yield(pc);
}

void Scheduler::trace(const Access& access) {
  if (setup_.trace_clock != nullptr) add_to_trace(access);
}

void Scheduler::observe(const Access& access) {
  trace(access);
  code_digest_ = code_digest_ * kGoldenGamma + reinterpret_cast<std::uintptr_t>(access.pc);
  const std::uint64_t site = stable_site(access.pc);
  ScheduledThread& thread = running();
  thread.pauses = 0;
  if (!memory_.is_concurrent()) note_site(access.pc);
  // Of a program's threads, thread 0 runs only while no other does.
  const bool among_others = thread.id != 0 || last_ != count_;
  coverage_.observe(thread.id, access, site, among_others && !setup_.is_test,
                    {log_.decision_count, thread.next_point()});
  if (setup_.is_test) {
    intents_[thread.id] = {};
    if (access.changes() && access.act != Act::Lock && access.act != Act::Unlock) stalled_ = 0;
    setup_.strategy->observe(thread.id, access);
  } else if (among_others && (memory_.is_concurrent() || count_ == 1)) {
    windows_.add(site, thread.next_point());
  }
  if (access.act != Act::Fence) thread.spin.observe(access);
  if (thread.spin.spinning()) thread.step_as_it_gave_way = thread.step;
  if (is_atomic(access.act)) memory_.atomic(access);
  if (access.act == Act::Fence) memory_.fence(access.order);
  if (watcher_ != nullptr) [[unlikely]]
    watcher_->observed(access);
  if (access.changes() && access.act != Act::Lock) point(Offer::Reason::Step, Point::AfterWrite);
}

}  // namespace refrace
