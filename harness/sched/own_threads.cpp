// The threads that the target starts: their slots and carriers, their joins, and how those that
// outlive a run go on in the next.
#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <climits>

#include "memory/sanitizer.hpp"
#include "sched/scheduler.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

using Life = OwnThread::Life;

// No program's thread descends from it, so the oracle's threads change no other's name.
constexpr ThreadId kOracleRoot = kMaxThreads;

}  // namespace

void Scheduler::serve(Carrier carrier) {
  Scheduler& self = *instance_;
  ScheduledThread& thread = self.by_carrier_[carrier];
  Pooled& pooled = self.pool_[carrier - kFirstPooled];
  const ThreadStorage storage;
  pooled.storage = &storage;
  self.switcher_->pass(carrier, self.visitor_);
  for (;;) {
    Carrier next = kCaller;
    if (_setjmp(pooled.base) == 0) next = self.live(thread);
    storage.restore();
    self.switcher_->pass(carrier, next);
  }
}

Carrier Scheduler::live(ScheduledThread& thread) {
  thread.own.life = Life::Alive;
  thread.own.stack_top = __builtin_frame_address(0);
  memory_.set_stack_top(thread.id, thread.own.stack_top);
  this_thread.scheduled = &thread;
  this_thread.is_targets = true;
  sanitizer::acquire(&thread.resumed);
  thread.own.body(thread);
  if (on_thread_end != nullptr) on_thread_end(*this, thread.id);
  sanitizer::release(&thread.stopped);
  thread.own.life = Life::Ended;
  if (thread.own.detached) release(thread, std::nullopt);
  wake(&thread, INT_MAX);
  // Not by wake(), for which the order of any two threads' ends would matter.
  wake_blocked({&unreleased_}, 1);
  if (setup_.is_test) progress();
  set_running(stop_running());
  return running().carrier;
}

ScheduledThread& Scheduler::unused_pooled_thread() {
  Carrier carrier = kFirstPooled;
  while (by_carrier_[carrier].own.life != Life::None) ++carrier;
  if (!std::exchange(pool_[carrier - kFirstPooled].started, true)) {
    visitor_ = this_thread.scheduled != nullptr ? this_thread.scheduled->carrier : kCaller;
    const Unscheduled unscheduled;
    pool_switcher().start_pooled(carrier, serve);
    // It copies its storage now, before a signal can be left there.
    switcher_->pass(visitor_, carrier);
  }
  by_carrier_[carrier].carrier = carrier;
  return by_carrier_[carrier];
}

// Few slots keep the clocks short, and leave room for weak memory. The last resort orders the new
// thread after one that it has nothing to do with, which can only hide a race.
ThreadId Scheduler::slot_for_child() {
  std::optional<ThreadId> oldest;
  for (ThreadId id = count_ + 1; id <= last_; ++id) {
    const OwnThread& own = at(id).own;
    if (own.life != Life::Released) continue;
    if (own.heir == running().id) return id;
    if (!oldest || own.birth < at(*oldest).own.birth) oldest = id;
  }
  if (oldest && last_ + 1U == kThreadSlots) return *oldest;
  threads_[++last_] = &unused_pooled_thread();
  return last_;
}

ThreadName Scheduler::name_for_child() {
  if (this_thread.in_oracle) return *ThreadName{kOracleRoot}.child(1 + births_ % 4096);
  ScheduledThread& parent = running();
  const ThreadName main{setup_.is_test ? ThreadName::kNoRoot : ThreadId{0}};
  const auto name = parent.id != 0 ? parent.name.child(++parent.children) : std::nullopt;
  return name ? *name : *main.child(++at(0).children);
}

void Scheduler::seat(ScheduledThread& thread, ThreadId slot, bool had_others) {
  threads_[thread.id = slot] = &thread;
  intents_[slot] = {};
  setup_.strategy->thread_started(slot, thread.name);
  if (aside_) return;
  log_.threads[slot] = {thread.name, thread.carrier, had_others};
  log_.last_thread = last_;
}

void Scheduler::order_in(ScheduledThread& thread) {
  if (!memory_.is_concurrent()) begin_concurrency(count_);
  memory_.start_thread(thread.id);
  memory_.order_after(thread.id, running().id);
}

ScheduledThread& Scheduler::spawn(void (*body)(ScheduledThread&), void* pc) {
  const auto is_full = [&] { return count_ + 1 + unreleased_ >= kThreadSlots; };
  // Detached ones may only be waiting for their turn to end.
  if (is_full()) let_own_threads_work(false);
  if (is_full()) on_stuck_(Stuck::TooManyThreads);
  const ThreadId last = last_;
  const ThreadId slot = slot_for_child();
  ScheduledThread& child = at(slot);
  child = {.scheduler = this,
           .carrier = child.carrier,
           .op = Position::kNoOp,
           .name = name_for_child(),
           .idle = false,
           .own = {.life = Life::Unborn, .body = body, .birth = ++births_}};
  ++unreleased_;
  seat(child, slot, slot <= last);
  order_in(child);
  sanitizer::release(&child.resumed);
  runnable_.add(slot);
  const Indivisible indivisible(*this);
  observe({.act = Act::Spawn, .pc = pc, .before = child.name.root, .after = child.name.path});
  return child;
}

ScheduledThread* Scheduler::own_thread(pthread_t handle) {
  const std::span<const Identity> all = pool_switcher().identities();
  for (Carrier carrier = kFirstPooled; carrier < kCarriers && all[carrier].handle != 0; ++carrier) {
    if (all[carrier].handle == handle) return &by_carrier_[carrier];
  }
  return nullptr;
}

Woken Scheduler::await_end(ScheduledThread& other, Nanoseconds deadline, void* pc) {
  return block({.address = &other,
                .pc = pc,
                .deadline = deadline,
                .joins = other.name,
                .awaits = identity_of(other).kernel_id,
                .only_tries_again = true});
}

void Scheduler::join(ScheduledThread& other, void* pc) {
  memory_.order_after(running().id, other.id);
  sanitizer::acquire(&other.stopped);
  observe({.act = Act::Join, .pc = pc, .before = other.name.root, .after = other.name.path});
  for (ThreadId id = count_ + 1; id <= last_; ++id) {
    if (at(id).own.heir == other.id) at(id).own.heir = running().id;
  }
  release(other, running().id);
}

void Scheduler::detach(ScheduledThread& thread) {
  thread.own.detached = true;
  if (thread.own.life == Life::Ended) release(thread, std::nullopt);
}

void Scheduler::release(ScheduledThread& thread, std::optional<ThreadId> heir) {
  thread.own.life = Life::Released;
  thread.own.heir = heir;
  --unreleased_;
}

void Scheduler::await_own_threads(void* pc) {
  for (ThreadId id = count_ + 1; id <= last_;) {
    if (!at(id).own.is_running()) {
      memory_.order_after(running().id, id);
      sanitizer::acquire(&at(id++).stopped);
      continue;
    }
    block({&unreleased_, pc});
    id = count_ + 1;
  }
}

// Each has the name that it would have had if the main thread had just started it.
void Scheduler::seat_threads(std::uint32_t count) {
  struct Lasting {
    ScheduledThread* thread;
    bool runnable;
    bool blocked;
    bool timed;
  };
  boost::container::static_vector<Lasting, kThreadSlots> lasting;
  for (ThreadId id = count_ + 1; id <= last_; ++id) {
    if (at(id).own.life == Life::Released) at(id).own.life = Life::None;
    if (at(id).own.life == Life::None) continue;
    lasting.push_back({&at(id), runnable_.has(id), blocked_.has(id), timed_.has(id)});
  }
  if (count + lasting.size() >= kThreadSlots) on_stuck_(Stuck::TooManyThreads);
  std::ranges::sort(lasting, {}, [](const Lasting& each) { return each.thread->own.birth; });
  runnable_ = blocked_ = timed_ = awaited_ = {};
  count_ = last_ = count;
  for (ThreadId id = 1; id <= last_; ++id) seat_on(id, id);
  seat_on(0, aside_ ? kCaller : setup_.is_test ? unused_pooled_thread().carrier : 0);
  if (!aside_) log_.last_thread = 0;
  for (const auto& [thread, runnable, blocked, timed] : lasting) {
    if (thread->name.root != kOracleRoot) thread->name = *ThreadName{}.child(++at(0).children);
    thread->step = thread->step_as_it_gave_way = thread->children = thread->waiting_since = 0;
    thread->spin.reset();
    seat(*thread, ++last_, false);
    if (runnable) runnable_.add(last_);
    if (blocked) blocked_.add(last_);
    if (timed) timed_.add(last_);
  }
}

void Scheduler::seat_on(ThreadId slot, Carrier carrier) {
  threads_[slot] = &by_carrier_[carrier];
  at(slot) = {.scheduler = this, .id = slot, .carrier = carrier, .name = {slot}};
  if (!aside_) log_.threads[slot] = {{slot}, carrier, false};
}

// On thread 0. All that they did in earlier runs happens before all of this one.
void Scheduler::take_in_lasting_threads() {
  for (ThreadId id = count_ + 1; id <= last_; ++id) {
    order_in(at(id));
    memory_.set_stack_top(id, at(id).own.stack_top);
  }
  for (ThreadId id = count_ + 1; id <= last_; ++id) {
    if (at(id).own.is_running() && on_lasting_thread != nullptr) on_lasting_thread(at(id).own);
  }
  if (!timed_.empty()) advance_clock(virtual_clock.read(), false);
}

// It completes no operation, however much it does, so it is stuck only past a test's limit.
bool Scheduler::own_thread_has_backlog() const {
  constexpr std::uint32_t kLongWork = 1000;
  bool works = false;
  for (ThreadId id = count_ + 1; id <= last_; ++id) {
    works |= runnable_.has(id) && at(id).step - at(id).step_as_it_gave_way > kLongWork;
  }
  return works && steps_ < kMaxTestSteps;
}

bool Scheduler::let_own_threads_work(bool time_passes) {
  if (!has_own_threads()) return false;
  progress();
  if (runnable_.has_several()) {
    point(Offer::Reason::Yield, Point::Idle);
    let_others_settle();
  }
  if (time_passes && jump_to_next_deadline(false)) let_others_settle();
  return runnable_.has_several() || !timed_.empty();
}

void Scheduler::begin_aside() {
  static auto* by_default = new Guided({});
  aside_ = {std::exchange(setup_, {.strategy = by_default}), steps_, offers_, log_.running,
            log_.generous_timeout};
  switcher_ = &pool_switcher();
  seat_threads(0);
  rouse(at(0));
  set_running(0);
  progress();
  weak_ = false;
  this_thread.scheduled = &at(0);
  take_in_lasting_threads();
}

void Scheduler::end_aside() {
  let_own_threads_work(false);
  this_thread.scheduled = nullptr;
  memory_.end_concurrency();
  setup_ = aside_->setup;
  steps_ = aside_->steps;
  offers_ = aside_->offers;
  log_.running = aside_->running;
  log_.generous_timeout = aside_->generous_timeout;
  aside_.reset();
}

std::span<const Identity> Scheduler::identities() {
  for (ThreadId id = 0; id <= last_; ++id) {
    const ScheduledThread& thread = at(id);
    const bool is_pooled = thread.carrier >= kFirstPooled;
    identities_[id] = !is_pooled                ? switcher_->identities()[thread.carrier]
                      : thread.own.is_running() ? identity_of(thread)
                                                : Identity{};
  }
  return std::span(identities_).first(last_ + 1);
}

}  // namespace refrace
