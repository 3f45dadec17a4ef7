#include "proof/reduction.hpp"

#include <bit>

#include "sched/scheduler.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

constexpr std::size_t kKeyBytes = 1;

MemoryModel& memory_of_run() { return this_thread.scheduled->scheduler->memory(); }

bool reuses_heap() { return this_thread.scheduled->scheduler->freed_blocks() != nullptr; }

}  // namespace

void ReductionState::add_gap(Gap gap, void* pc) {
  gaps.set(static_cast<std::size_t>(gap));
  pcs_of_gaps[static_cast<std::size_t>(gap)] = pc;
}

bool Reduction::is_on_own_stack(const volatile void* address) {
  return address >= __builtin_frame_address(0) && address < memory_of_run().stack_top();
}

void Reduction::begin_execution() {
  recorder_.begin_execution();
  for (; met_ != 0; met_ &= met_ - 1) {
    pasts_[std::countr_zero(met_)] = {};
    loop_watches_[std::countr_zero(met_)].clear();
  }
  mode_ = Mode::Alone;
  moves_ = values_ = runnable_ = settling_ = thread_ = 0;
  met_ = mask_of(0);
  disturbances_left_ = rules_.disturbances;
  passes_next_point_ = false;
  exchanges_ = {};
  before_exchange_ = 0;
}

void Reduction::end_execution() {
  state_.heap_could_be_reused |= recorder_.heap_could_be_reused();
  if (mode_ != Mode::Over && (moves_ < path_.size() || values_ < path_.values().size())) stray();
}

void Reduction::stray() {
  state_.has_strayed = true;
  path_.cut(moves_, values_);
  mode_ = Mode::Over;
}

void Reduction::run_too_long() {
  state_.was_too_long = true;
  state_.add_gap(Gap::LongExecution, last_pc_);
  path_.cut(moves_, values_);
  mode_ = Mode::Over;
}

Choice Reduction::choose_thread(const Offer& offer) {
  return {mode_ == Mode::Moving ? thread_ : offer.by_default};
}

std::uint32_t Reduction::pick(std::uint32_t options, std::uint32_t exchange) {
  if (options < 2) return 0;
  if (values_ == path_.values().size()) {
    if (moves_ < path_.size()) return stray(), 0;
    if (!path_.add_value(options, exchange)) return run_too_long(), 0;
  }
  const ReducedPath::Value& value = path_.values()[values_];
  if (value.options != options || value.moves_before != moves_) return stray(), 0;
  ++values_;
  return value.taken;
}

// That is asked before the exchange's point, and so within the move before. As a choice of that
// move it would double all that follows. So it is the exchange's own, and is looked up ahead of
// time.
bool Reduction::will_fail_spuriously() {
  before_exchange_ |= mask_of(thread_);
  ++exchanges_[thread_];
  const auto ahead = path_.values().subspan(values_);
  const auto value =
      std::ranges::find(ahead, last_exchange_of(thread_), &ReducedPath::Value::exchange);
  return value != ahead.end() && value->taken != 0;
}

void Reduction::may_read_old_value(const Access& load) {
  load_ = load;
  if (load.only_retries || loop_watches_[thread_].runs_on()) return;
  if (mode_ != Mode::Moving || (before_exchange_ & mask_of(thread_)) == 0 ||
      disturbances_left_ == 0)
    return;
  disturbances_left_ -= pick(2, last_exchange_of(thread_));
}

std::uint32_t Reduction::choose_value(const Position&, Decision::Kind kind, std::uint32_t options) {
  if (mode_ == Mode::Over) return 0;
  if (kind == Decision::Kind::Waiter) return pick(options);
  if (mode_ == Mode::Quiet) return 0;
  if (kind == Decision::Kind::Stale) {
    if (mode_ != Mode::Moving || loop_watches_[thread_].runs_on()) return 0;
    const Past& past = pasts_[thread_];
    if (options == kWritesKept && recorder_.needs_older_value(load_, past, kWritesKept)) {
      state_.add_gap(Gap::OldValues, load_.pc);
    }
    const std::uint32_t skipped = std::min(recorder_.needless_old_values(load_, past), options - 1);
    const std::uint32_t taken = pick(options - skipped);
    return taken != 0 ? skipped + taken : 0;
  }
  if (kind == Decision::Kind::Fail && mode_ == Mode::Moving) return will_fail_spuriously() ? 1 : 0;
  const bool is_in_set_up = mode_ == Mode::Alone && this_thread.scheduled->id == 0;
  if (disturbances_left_ == 0 || (is_in_set_up && !rules_.disturbs_set_up)) return 0;
  // A test's framework reads the clock often, before and after the threads.
  const Scheduler& scheduler = *this_thread.scheduled->scheduler;
  if (kind == Decision::Kind::Leap && scheduler.runs_test() && !scheduler.has_own_threads())
    return 0;
  const std::uint32_t taken = pick(options);
  if (taken == 0) return 0;
  --disturbances_left_;
  if (kind == Decision::Kind::Timeout) used(Facility::Clock);
  return taken;
}

// The start of a call goes with its first act, and its end with its last, so that calls overlap as
// little as they can.
bool Reduction::ends_move(const Waypoint& waypoint) {
  const bool is_passed = std::exchange(passes_next_point_, false);
  const Footprint& made = recorder_.footprint();
  switch (waypoint.point) {
    case Point::Idle:
      return false;
    case Point::AfterWrite:
      passed_write_ = last_pc_;
      return rules_.tracks_plain_accesses ||
             (reuses_heap() && state_.lessons.precedes_heap_use(last_pc_) &&
              !loop_watches_[thread_].runs_on());
    case Point::BeforeAct:
      return !is_passed && !loop_watches_[thread_].runs_on() &&
             (made.ends_call || made.touches_anything());
    default:
      return true;
  }
}

void Reduction::close_move(bool is_futile) {
  ReducedPath::Move& move = path_[moves_ - 1];
  const Footprint made = recorder_.end_move();
  if (path_.is_repeated(moves_ - 1)) {
    if (made != move.made) return stray();
  } else {
    move.made = made;
    move.pc = last_pc_;
    state_.threads_met |= path_.close(is_futile) && thread_ != 0;
  }
  pasts_[thread_] = move.past;
  mode_ = is_futile ? Mode::Over : Mode::Alone;
}

void Reduction::order_all() {
  Past all{};
  for (const Past& past : pasts_) all.join(past);
  for (ThreadMask rest = met_; rest != 0; rest &= rest - 1) pasts_[std::countr_zero(rest)] = all;
}

std::optional<ThreadMask> Reduction::find_runnable(const Waypoint& waypoint) {
  const std::optional<std::uint64_t> runnable =
      waypoint.runnable.as_bits_below(kMostReducedThreads);
  if (runnable) return *runnable;
  state_.add_gap(Gap::ManyThreads);
  path_.cut(moves_, values_);
  mode_ = Mode::Over;
  return std::nullopt;
}

bool Reduction::find_move(ThreadMask enabled, ThreadId preferred, bool after_all) {
  if (moves_ < path_.size()) {
    if (path_[moves_].enabled != enabled) return stray(), false;
  } else if (values_ < path_.values().size()) {
    return stray(), false;
  } else if (const auto growth = path_.add_move(enabled, preferred, after_all);
             growth != ReducedPath::Growth::Added) {
    if (growth == ReducedPath::Growth::Full) run_too_long();
    mode_ = Mode::Over;
    return false;
  }
  ++moves_;
  return true;
}

void Reduction::open_move(const Waypoint& waypoint) {
  const std::optional<ThreadMask> runnable = find_runnable(waypoint);
  if (!runnable) return;
  met_ |= *runnable;
  // The last move has started or woken these.
  for (ThreadMask woken = *runnable & ~runnable_; woken != 0; woken &= woken - 1) {
    pasts_[std::countr_zero(woken)].join(pasts_[thread_]);
  }
  runnable_ = *runnable;
  if (waypoint.all_waited || mode_ == Mode::Quiet) order_all();
  if (waypoint.point == Point::Settle) settling_ |= mask_of(waypoint.thread);
  // A long run may be a wait on a plain flag, whose race shows once another thread sets it.
  const ThreadId preferred =
      waypoint.point == Point::LongRun ? waypoint.runnable.after(waypoint.thread) : waypoint.thread;
  if (!find_move(runnable_ & ~settling_, preferred, waypoint.all_waited)) return;
  if (path_[moves_ - 1].is_quiet) {
    order_all();
    mode_ = Mode::Quiet;
    if (settling_ == 0) {
      for (LoopWatch& watch : loop_watches_) watch.has_moved_on();
      return;
    }
    const ThreadId settled = std::countr_zero(settling_);
    settling_ &= ~mask_of(settled);
    if (!find_move(mask_of(settled), settled, true)) return;
  }
  ReducedPath::Move& move = path_[moves_ - 1];
  thread_ = move.thread;
  if (!path_.is_repeated(moves_ - 1)) {
    move.past = pasts_[thread_];
    move.is_open = true;
  }
  recorder_.begin_move(thread_, moves_ - 1);
  passed_write_ = nullptr;
  mode_ = Mode::Moving;
}

void Reduction::reached(const Waypoint& waypoint) {
  state_.has_begun = true;
  if (mode_ == Mode::Over) return;
  if (mode_ == Mode::Moving) {
    if (!waypoint.strategy_decides && waypoint.runnable.has_several()) return run_too_long();
    if (waypoint.point == Point::Idle) loop_watches_[thread_].yields();
    if (waypoint.point == Point::BeforeAct)
      take_note(loop_watches_[thread_].comes_to(state_.lessons, waypoint.intent));
    if (mode_ == Mode::Over || (waypoint.is_concurrent && !ends_move(waypoint))) return;
    close_move(false);
    if (mode_ == Mode::Over) return;
  } else if (waypoint.point == Point::Idle) {
    return;
  } else if (mode_ == Mode::Quiet && waypoint.is_concurrent) {
    const bool has_moved_on = loop_watches_[waypoint.thread].has_moved_on();
    const std::optional<ThreadMask> runnable = find_runnable(waypoint);
    if (!runnable) return;
    const bool has_woken = (*runnable & ~runnable_) != 0 || waypoint.all_waited;
    runnable_ &= *runnable;
    if (!has_moved_on && !has_woken) return;
    if (!waypoint.strategy_decides && waypoint.runnable.has_several()) return run_too_long();
  }
  if (waypoint.is_concurrent) {
    open_move(waypoint);
  } else {
    mode_ = Mode::Alone;
  }
}

// With no other thread to run, it may as well go on.
bool Reduction::may_give_up_move() const {
  return is_in_new_move() && std::popcount(runnable_) > 1;
}

bool Reduction::is_in_new_move() const {
  return mode_ == Mode::Moving && !path_.is_repeated(moves_ - 1) &&
         values_ == path_.values().size();
}

void Reduction::take_note(LoopWatch::Seen seen) {
  if (seen == LoopWatch::Seen::Lesson) {
    state_.has_learnt = true;
    mode_ = Mode::Over;
  } else if (seen == LoopWatch::Seen::Waiting && is_in_new_move()) {
    close_move(true);
  }
}

LoopWatch* Reduction::running_watch() {
  const ScheduledThread* self = this_thread.scheduled;
  const bool is_watched = mode_ == Mode::Moving || mode_ == Mode::Quiet;
  return is_watched && self != nullptr && self->id < kMostReducedThreads ? &loop_watches_[self->id]
                                                                         : nullptr;
}

void Reduction::had_effect() {
  if (LoopWatch* watch = running_watch()) take_note(watch->had_effect(state_.lessons));
}

void Reduction::is_entering(const CallerState& caller) {
  if (mode_ != Mode::Moving) return;
  const auto changes = loop_watches_[thread_].round_ended_by(state_.lessons, caller);
  if (!changes || !may_give_up_move()) return;
  // What it has done and undone counts, if another thread has met it.
  Footprint undone;
  for (const LoopWatch::Change& change : *changes) {
    undone.add(
        recorder_.of_write_to(change.address, std::max<std::size_t>(change.size, kKeyBytes)));
  }
  for (std::uint32_t place = changes->empty() ? moves_ : changes->front().move; place + 1 < moves_;
       ++place) {
    const ReducedPath::Move& move = path_[place];
    if (move.is_quiet || (move.thread != thread_ && conflict(move.made, undone))) return;
  }
  recorder_.add(undone);
  close_move(true);
}

// One that has failed anyway, on the only value that it could see, need not fail spuriously.
void Reduction::end_exchange(const Access& access) {
  const ThreadId thread = this_thread.scheduled->id;
  if (thread >= kMostReducedThreads || (before_exchange_ & mask_of(thread)) == 0) return;
  before_exchange_ &= ~mask_of(thread);
  if (access.act != Act::FailedCas || values_ == 0) return;
  ReducedPath::Value& last = path_.values()[values_ - 1];
  last.is_spent |= last.exchange == last_exchange_of(thread);
}

void Reduction::observed(const Access& access) {
  if (mode_ != Mode::Moving && mode_ != Mode::Quiet) return;
  if (access.pc != nullptr) last_pc_ = access.pc;
  const MemoryModel& memory = memory_of_run();
  switch (access.act) {
    case Act::Fence:
      break;
    case Act::SpuriousFailure:
    case Act::Read:
    case Act::Write:
      return;
    case Act::Lock:
    case Act::FailedLock:
    case Act::Unlock:
      used(access.address, kKeyBytes, true);
      break;
    case Act::Wake:
    case Act::Once:
    case Act::Barrier:
      used(access.address, kKeyBytes, true);
      return had_effect();
    case Act::Join:
      return had_effect();
    case Act::Spawn:
      return used(Facility::ThreadSlots);
    case Act::ReadClock:
      return used(Facility::Clock);
    default:
      if (!is_atomic(access.act)) return reached_all_threads();
      if (mode_ == Mode::Moving) recorder_.add_atomic(access, memory.offers_old_values());
      end_exchange(access);
      if (mode_ == Mode::Quiet) recorder_.add_settled_write(access);
  }
  if (LoopWatch* watch = running_watch()) {
    take_note(watch->observe(state_.lessons, access, moves_ - 1, memory.stack_top()));
  }
}

void Reduction::blocks(const Wait& wait) {
  if (wait.pc != nullptr) last_pc_ = wait.pc;
  if (wait.address != nullptr) used(wait.address, kKeyBytes, true);
  for (const WaitKey& key : wait.also) used(key.address, kKeyBytes, true);
  if (wait.deadline != kNever) {
    if (mode_ == Mode::Moving) recorder_.add(Facility::Clock, false);
    had_effect();
  } else if (wait.only_tries_again && may_give_up_move()) {
    close_move(true);
  } else if (!wait.only_tries_again) {
    had_effect();
  }
}

void Reduction::used(Facility facility) {
  if (mode_ == Mode::Moving) recorder_.add(facility, true);
  had_effect();
}

void Reduction::used(const volatile void* address, std::size_t size, bool writes) {
  if (mode_ == Mode::Moving) recorder_.add(address, size, writes);
}

void Reduction::accessed_plainly(const volatile void* address, std::size_t size, bool writes) {
  if ((!writes && !rules_.tracks_plain_accesses) || is_on_own_stack(address)) return;
  if (rules_.tracks_plain_accesses) {
    used(address, size, writes);
    if (writes) had_effect();
  } else if (LoopWatch* watch = running_watch()) {
    take_note(watch->writes_plainly(state_.lessons, address, size));
  }
}

void Reduction::call_begins() {
  if (mode_ == Mode::Moving) recorder_.begin_call();
}

void Reduction::call_ends(bool is_judged) {
  if (mode_ == Mode::Moving) recorder_.end_call(is_judged);
  had_effect();
}

void Reduction::object_dies() {
  if (mode_ != Mode::Moving) return;
  recorder_.add({.begins_call = true, .ends_call = true});
  passes_next_point_ = true;
}

void Reduction::fenced_with_seq_cst() {
  if (mode_ != Mode::Moving) return;
  recorder_.add(Facility::SeqCstOrder, true);
  recorder_.add_drain();
}

void Reduction::drained() {
  if (mode_ == Mode::Moving) recorder_.add_drain();
}

void Reduction::reached_all_threads() {
  if (mode_ == Mode::Moving) recorder_.add({.touches_all = true});
  had_effect();
}

void Reduction::ordered_after(ThreadId later, ThreadId earlier) {
  if (mode_ != Mode::Moving || later != thread_ || earlier >= kMostReducedThreads) return;
  pasts_[later].join(pasts_[earlier]);
  recorder_.add_drain_of(earlier);
  if (!path_.is_repeated(moves_ - 1)) path_[moves_ - 1].past = pasts_[later];
}

void Reduction::allocated(const volatile void* block, std::size_t size) {
  recorder_.allocated(this_thread.scheduled->id, block, size, mode_ == Mode::Moving);
  had_effect();
}

void Reduction::freed(const volatile void*, std::size_t size) {
  recorder_.freed(size, mode_ == Mode::Moving);
  had_effect();
}

void Reduction::used_freed_blocks(std::size_t size, bool changes) {
  if (mode_ == Mode::Moving) recorder_.add_freed_blocks(size, changes);
  had_effect();
  // Another thread may act on that write before this happens.
  if (mode_ != Mode::Moving || passed_write_ == nullptr ||
      state_.lessons.precedes_heap_use(passed_write_))
    return;
  state_.lessons.add_write_before_heap_use(passed_write_);
  take_note(LoopWatch::Seen::Lesson);
}

}  // namespace refrace
