// The scheduler's waits and wake-ups, and the passing of virtual time.
#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <cstdlib>

#include "sched/scheduler.hpp"

namespace refrace {
namespace {

// A second, less what passes between reading the clock and waiting.
constexpr Nanoseconds kGenerous = 990 * kMillisecond;

// Which of its keys the wake meets: see ScheduledThread::woken_by.
std::optional<std::uint32_t> key_met(const Wait& wait, WaitKey wake) {
  const auto meets = [&](WaitKey key) {
    return key.address == wake.address && (key.bits & wake.bits) != 0;
  };
  if (meets({wait.address, wait.bits})) return 0;
  const auto found = std::ranges::find_if(wait.also, meets);
  if (found == wait.also.end()) return std::nullopt;
  return found - wait.also.begin() + 1;
}

}  // namespace

void Scheduler::make_runnable(ScheduledThread& thread, Woken woken) {
  thread.woken = woken;
  thread.gave_way = false;
  blocked_.remove(thread.id);
  timed_.remove(thread.id);
  runnable_.add(thread.id);
}

// Time passes `early` if some thread could have run instead.
void Scheduler::advance_clock(Nanoseconds to, bool early) {
  if (early) passed_early_ += std::max<Nanoseconds>(to - virtual_clock.read(), 0);
  log_.generous_timeout |= passed_early_ >= kGenerous;
  virtual_clock.advance_to(to);
  timed_.for_each([&](ThreadId id) {
    if (at(id).wait.deadline > to) return;
    log_.generous_timeout |= early && at(id).waits_long;
    if (early) memory_.consult(at(id).wait.address, true);
    make_runnable(at(id), Woken::TimedOut);
  });
}

Nanoseconds Scheduler::next_deadline() const {
  Nanoseconds next = kNever;
  timed_.for_each([&](ThreadId id) { next = std::min(next, at(id).wait.deadline); });
  return next;
}

bool Scheduler::jump_to_next_deadline(bool early) {
  if (timed_.empty()) return false;
  advance_clock(next_deadline(), early);
  return true;
}

// Work takes no time. But a thread may be spinning until a sleeper wakes, or until the clock says
// so, and then time passes ever faster: an hour, long before that counts as a livelock.
void Scheduler::let_time_pass(Nanoseconds at_most_until) {
  constexpr std::uint32_t kStepsPerDoubling = 1024;
  constexpr std::uint32_t kMostDoublings = 22;
  if (!std::exchange(polled_, false) && !running().spin.spinning() && strategy_decides()) return;
  const Nanoseconds pace =
      std::min(kMillisecond << std::min(stalled_ / kStepsPerDoubling, kMostDoublings),
               at_most_until - virtual_clock.read());
  virtual_clock.count_as_busy(pace);
  advance_clock(virtual_clock.read() + pace, true);
}

void Scheduler::read_clock(void* pc) {
  step();
  polled_ = true;
  clock_read_at_ = steps_;
  log_.first_minute = first_minute_;
  const std::uint32_t leap =
      choose_value(Decision::Kind::Leap, setup_.generous_timeouts ? kLeaps.size() + 1 : 2,
                   setup_.liberties.early_timeouts);
  if (leap != 0) {
    trace({.act = Act::Leap, .pc = pc});
    const Nanoseconds length = kLeaps[leap - 1].milliseconds * kMillisecond;
    virtual_clock.count_as_busy(length);
    advance_clock(virtual_clock.read() + length, true);
  }
  advance_clock(virtual_clock.read() + kMicrosecond, false);
  virtual_clock.count_as_busy(kMicrosecond);
  observe({.act = Act::ReadClock, .pc = pc});
}

// To run out at once and then be held back is as good as to run out at any later moment.
bool Scheduler::times_out_early(const Wait& wait) {
  if (!runnable_.has_several() && timed_.empty()) return false;
  const bool offered =
      setup_.liberties.early_timeouts && (setup_.generous_timeouts || !running().waits_long);
  if (choose_value(Decision::Kind::Timeout, 2, offered) == 0) return false;
  trace({.act = Act::EarlyTimeout, .pc = wait.pc});
  log_.generous_timeout |= running().waits_long;
  advance_clock(wait.deadline, true);
  return true;
}

Woken Scheduler::block(const Wait& wait) {
  ScheduledThread& thread = running();
  trace({.act = Act::Wait,
         .address = wait.address,
         .pc = wait.pc,
         .before = wait.joins.root,
         .after = wait.joins.path});
  memory_.drain();
  if (watcher_ != nullptr) watcher_->blocks(wait);
  const bool timed = virtual_clock.will_reach(wait.deadline);
  if (timed) {
    // One that goes back to waiting, for what is left of its time, has the timeout that it began
    // with.
    const bool resumes = std::abs(wait.deadline - std::exchange(thread.last_deadline,
                                                                wait.deadline)) <= kMillisecond;
    thread.waits_long =
        (resumes && thread.waits_long) || wait.deadline - virtual_clock.read() >= kGenerous;
    polled_ = true;
    gave_way_at_ = steps_;
    thread.step_as_it_gave_way = thread.step;
    // Or a loop of sleeps would never be a livelock.
    count_step();
    if (wait.deadline <= virtual_clock.read() || times_out_early(wait)) {
      give_way();
      return Woken::TimedOut;
    }
  }
  if (wait.may_wake_spuriously &&
      choose_value(Decision::Kind::Wake, 2, setup_.liberties.spurious_wakeups) != 0) {
    trace({.act = Act::SpuriousWakeup, .pc = wait.pc});
    give_way();
    return Woken::Spuriously;
  }
  thread.wait = wait;
  thread.waiting_since = ++steps_;
  blocked_.add(thread.id);
  if (timed) timed_.add(thread.id);
  if (setup_.is_test && waits_for_itself()) on_stuck_(Stuck::Deadlock);
  switch_to(stop_running());
  if (thread.interruption == nullptr) return thread.woken;
  // The handler may wait too.
  const Woken woken = thread.woken;
  const std::uint32_t woken_by = thread.woken_by;
  take_interruptions();
  thread.woken_by = woken_by;
  return woken;
}

template <class Reach>
int Scheduler::reach_waiters(WaitKey key, int most, Reach reach) {
  boost::container::static_vector<ScheduledThread*, kThreadSlots> waiting;
  blocked_.for_each([&](ThreadId id) {
    if (const auto met = key_met(at(id).wait, key)) {
      at(id).woken_by = *met;
      waiting.push_back(&at(id));
    }
  });
  std::ranges::sort(waiting, {}, &ScheduledThread::waiting_since);
  const bool reaches_all = most >= std::ssize(waiting);
  int reached = 0;
  for (; reached < most && !waiting.empty(); ++reached) {
    const auto chosen =
        waiting.begin() + (reaches_all ? 0 : choose_value(Decision::Kind::Waiter, waiting.size()));
    reach(**chosen);
    waiting.erase(chosen);
  }
  return reached;
}

std::optional<ThreadId> Scheduler::wake_one(WaitKey key) {
  memory_.consult(key.address, true);
  std::optional<ThreadId> woken;
  reach_waiters(key, 1, [&](ScheduledThread& thread) {
    make_runnable(thread, Woken::Notified);
    woken = thread.id;
  });
  return woken;
}

int Scheduler::wake_blocked(WaitKey key, int most) {
  return reach_waiters(key, most,
                       [&](ScheduledThread& thread) { make_runnable(thread, Woken::Notified); });
}

int Scheduler::requeue(WaitKey from, const volatile void* to, int most) {
  memory_.consult(from.address, true);
  memory_.consult(to, true);
  return reach_waiters(from, most, [&](ScheduledThread& thread) {
    Wait& wait = thread.wait;
    (thread.woken_by == 0 ? wait.address : wait.also[thread.woken_by - 1].address) = to;
    thread.waiting_since = ++steps_;
  });
}

int Scheduler::waiters(const volatile void* address) const {
  int count = 0;
  blocked_.for_each([&](ThreadId id) { count += at(id).wait.address == address ? 1 : 0; });
  return count;
}

}  // namespace refrace
