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
  clock_read_at_ = gave_way_at_ = 0;
  log_.switches = 0;
  ScheduledThread& thread = at(0);
  thread.op = Position::kNoOp;
  thread.own = {.life = OwnThread::Life::Unborn, .body = main};
  sanitizer::release(&thread.resumed);
  switcher_->pass(kCaller, thread.carrier);
  memory_.end_concurrency();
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
    turn_ += kLongRun / kAccessesPerStep;
    step();
  }
}

// Work takes no time, but some work goes on until a time has come.
void Scheduler::let_work_take_time() {
  constexpr std::uint32_t kStepsPerPassing = 4000;
  const bool reads_clock = clock_read_at_ != 0 && steps_ - clock_read_at_ < kStepsPerPassing;
  next_passing_ = steps_ + kStepsPerPassing;
  Nanoseconds until = next_deadline();
  if (reads_clock) {
    until = std::min(until, virtual_clock.read() + pace_);
    pace_ = std::min(2 * pace_, kHour);
  }
  if (until == kNever) return;
  virtual_clock.count_as_busy(until - virtual_clock.read());
  advance_clock(until, has_own_threads());
}

void Scheduler::watch_test() {
  constexpr std::uint32_t kWatchedFrom = kLivelockSteps / 2;
  if (steps_ >= kMaxTestSteps) on_stuck_(Stuck::TooManySteps);
  if (steps_ >= next_passing_) let_work_take_time();
  if (stalled_ < kWatchedFrom) return;
  if (stalled_ == kWatchedFrom) repeats_.reset();
  repeats_.look(running().id, memory_.stack_top());
  if (stalled_ % kLivelockSteps != 0) return;
  ThreadSet able_to_run = runnable_;
  timed_.for_each([&](ThreadId thread) { able_to_run.add(thread); });
  // A wait that counts its tries never repeats. No work yields so often and changes nothing.
  constexpr std::uint32_t kLongestWait = 20 * kLivelockSteps;
  const bool waits = stalled_ >= kLongestWait && steps_ - gave_way_at_ < kLivelockSteps;
  if (waits || repeats_.all_repeat(able_to_run)) on_stuck_(Stuck::Livelock);
  repeats_.reset();
}

}  // namespace refrace
