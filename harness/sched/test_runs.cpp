// How the scheduler runs a test: it has no operations to mark progress, may work for as long as
// some time takes to pass, and ends when any thread exits.
#include <algorithm>

#include "memory/sanitizer.hpp"
#include "sched/scheduler.hpp"
#include "sched/this_thread.hpp"

namespace refrace {

void Scheduler::run_test(void (*main)(ScheduledThread&)) {
  switcher_ = &pool_switcher();
  virtual_clock = {};
  begin_run(0);
  next_passing_ = setup_.conditions.patience;
  pace_ = kMillisecond;
  births_at_last_look_ = UINT64_MAX;
  clock_read_at_ = gave_way_at_ = idle_at_ = 0;
  log_.switches = 0;
  ScheduledThread& thread = at(0);
  thread.op = Position::kNoOp;
  thread.own = {.life = OwnThread::Life::Unborn, .body = main};
  sanitizer::release(&thread.resumed);
  switcher_->pass(kCaller, thread.carrier);
  memory_.end_concurrency();
  set_watcher(nullptr);
}

void Scheduler::visit_threads(const Visit& visit) {
  ScheduledThread* const self = this_thread.scheduled;
  visitor_ = self != nullptr ? self->carrier : kCaller;
  visit_ = &visit;
  for (ThreadId id = 0; id <= last_; ++id) {
    if (at(id).own.life != OwnThread::Life::Alive) continue;
    if (&at(id) == self) {
      visit(*self);
    } else {
      switcher_->pass(visitor_, at(id).carrier);
    }
  }
  visit_ = nullptr;
}

void Scheduler::answer_visits(ScheduledThread& self) {
  // Puts all that the thread has in registers on its stack.
  __builtin_unwind_init();
  while (visit_ != nullptr) {
    (*visit_)(self);
    switcher_->pass(self.carrier, visitor_);
  }
}

void Scheduler::abandon_threads(const std::function<void(std::span<const std::byte>)>& see_memory) {
  visit_threads([&](ScheduledThread& thread) {
    this_thread.scheduled = nullptr;
    Pooled& pooled = pool_[thread.carrier - kFirstPooled];
    if (thread.own.stack_top != nullptr) {
      see_memory({static_cast<const std::byte*>(__builtin_frame_address(0)),
                  static_cast<const std::byte*>(thread.own.stack_top)});
    }
    pooled.storage->for_each_block([&](std::span<const std::byte> block) { see_memory(block); });
    sanitizer::release(&thread.stopped);
    // The sanitizers intercept it, and forget the frames that it leaves.
    _longjmp(pooled.base, 1);
  });
  for (ThreadId id = 0; id <= last_; ++id) {
    sanitizer::acquire(&at(id).stopped);
    at(id).own.life = OwnThread::Life::None;
  }
  unreleased_ = 0;
}

void Scheduler::before_plain_access(const volatile void* address, bool writes, void* pc) {
  // Work with no atomic in it must end too, if it is endless.
  constexpr std::uint32_t kLongRun = 16'384;
  constexpr std::uint32_t kAccessesPerStep = 32;
  if (writes && (address < __builtin_frame_address(0) || address >= memory_.stack_top())) {
    stalled_ = 0;
  }
  if (setup_.conditions.plain_steps && memory_.is_concurrent()) {
    intend(address, pc);
    step();
    observe({.act = writes ? Act::Write : Act::Read, .address = address, .pc = pc});
  } else if (++running().plain_accesses == kLongRun) {
    steps_ += kLongRun / kAccessesPerStep;
    log_.heartbeat += kLongRun / kAccessesPerStep;
    turn_ += kLongRun / kAccessesPerStep;
    running().step_as_time_passed -= kLongRun / kAccessesPerStep;
    step_after_long_run();
  }
}

// Work takes no time, but some work goes on until a time has come.
void Scheduler::let_work_take_time() {
  constexpr std::uint32_t kStepsPerPassing = 4000;
  constexpr std::uint32_t kFairShare = 1000;
  next_passing_ = steps_ + kStepsPerPassing;
  Nanoseconds until = next_deadline();
  if (is_recent(clock_read_at_, kStepsPerPassing)) {
    until = std::min(until, virtual_clock.read() + pace_);
  }
  // Each thread has had its share, unless it is one of many that come and go.
  const std::uint64_t last_old_birth = std::exchange(births_at_last_look_, births_);
  bool is_fair = true;
  runnable_.for_each([&](ThreadId id) {
    is_fair &= at(id).gave_way || at(id).own.birth > last_old_birth ||
               at(id).step - at(id).step_as_time_passed >= kFairShare;
  });
  if (until == kNever || !is_fair) return;
  runnable_.for_each([&](ThreadId id) { at(id).step_as_time_passed = at(id).step; });
  pace_ = std::min(2 * pace_, kHour);
  // A test gets less patience only if its work lasts as long as a sleep does, and it passes however
  // short that is. The sleep is then no timeout that the work was to beat.
  bool early = has_own_threads() && setup_.conditions.patience >= kUsualPatience;
  timed_.for_each([&](ThreadId id) {
    early |= at(id).wait.deadline <= until && at(id).wait.address != nullptr;
  });
  virtual_clock.count_as_busy(until - virtual_clock.read());
  advance_clock(until, early);
}

// Early time excuses a failed assertion, so it passes only where nothing else would end the stall.
void Scheduler::handle_stall_in_test() {
  constexpr std::uint32_t kLately = 64;
  const bool reads_clock = is_recent(clock_read_at_, kLately);
  if (!reads_clock && timed_.empty()) return;
  const Nanoseconds next = next_deadline();
  bool is_generous = false;
  timed_.for_each(
      [&](ThreadId id) { is_generous |= at(id).wait.deadline == next && at(id).waits_long; });
  if (!reads_clock && repeats_.all_repeat(runnable_)) {
    jump_to_next_deadline(false);
  } else if ((reads_clock || !is_generous) &&
             (!is_recent(idle_at_, kLately) || stalled_ > kLivelockSteps / 4)) {
    let_time_pass(next);
  }
}

// By way of others. Some thread may go on for ever beside such a cycle, as a heartbeat does.
bool Scheduler::waits_for_itself() {
  const ScheduledThread* thread = &running();
  for (std::uint32_t links = 0; links < blocked_.size(); ++links) {
    const int awaited = timed_.has(thread->id) ? 0 : thread->wait.awaits;
    if (awaited == 0) return false;
    thread = nullptr;
    blocked_.for_each([&](ThreadId id) {
      if (identity_of(at(id)).kernel_id == awaited) thread = &at(id);
    });
    if (thread == nullptr || thread == &running()) return thread != nullptr;
  }
  return false;
}

void Scheduler::watch_test() {
  constexpr std::uint32_t kShortStall = 32;
  constexpr std::uint32_t kLongStall = kLivelockSteps / 2;
  if (steps_ >= kMaxTestSteps) on_stuck_(Stuck::TooManySteps);
  if (steps_ >= next_passing_) let_work_take_time();
  if (stalled_ < kShortStall) return;
  if (stalled_ == kShortStall || stalled_ % kLivelockSteps == kLongStall) repeats_.reset();
  if (stalled_ < kLongStall && timed_.empty()) return repeats_.reset();
  repeats_.look(running().id, memory_.stack_top());
  if (stalled_ % kLivelockSteps == 0) watch_for_livelock();
}

void Scheduler::watch_for_livelock() {
  // A wait that counts its tries never repeats. No work yields so often and changes nothing.
  constexpr std::uint32_t kLongestWait = 20 * kLivelockSteps;
  const bool waits = stalled_ >= kLongestWait && is_recent(gave_way_at_, kLivelockSteps);
  if (waits || (repeats_.all_repeat(runnable_) && repeats_.all_repeat(timed_) &&
                repeats_.all_repeat(repeats_.seen()))) {
    on_stuck_(Stuck::Livelock);
  }
}

}  // namespace refrace
