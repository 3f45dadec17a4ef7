// The scheduler's waits and wake-ups, and the passing of virtual time.
#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "sched/scheduler.hpp"

namespace refrace {
namespace {

// A second, less what passes between reading the clock and waiting.
constexpr Nanoseconds kGenerous = 990 * kMillisecond;

}  // namespace

void Scheduler::make_runnable(ScheduledThread& thread, Woken woken) {
  thread.woken = woken;
  blocked_.remove(thread.id);
  timed_.remove(thread.id);
  runnable_.add(thread.id);
}

// Time passes `early` if some thread could have run instead.
void Scheduler::advance_clock(Nanoseconds to, bool early) {
  if (early) passed_early_ += std::max<Nanoseconds>(to - clock_.read(), 0);
  log_.generous_timeout |= passed_early_ >= kGenerous;
  clock_.advance_to(to);
  timed_.for_each([&](ThreadId id) {
    if (threads_[id].wait.deadline <= to) make_runnable(threads_[id], Woken::TimedOut);
  });
}

bool Scheduler::jump_to_next_deadline(bool early) {
  if (timed_.empty()) return false;
  Nanoseconds next = kNever;
  timed_.for_each([&](ThreadId id) { next = std::min(next, threads_[id].wait.deadline); });
  advance_clock(next, early);
  return true;
}

// Ever faster while nothing completes, since a thread may be spinning until a sleeper wakes, or
// until the clock says so. An hour passes long before that counts as a livelock.
void Scheduler::let_time_pass() {
  constexpr std::uint32_t kStepsPerDoubling = 512;
  constexpr std::uint32_t kMostDoublings = 22;
  const Nanoseconds pace = kMillisecond << std::min(stalled_ / kStepsPerDoubling, kMostDoublings);
  advance_clock(clock_.read() + pace, runnable_.has_several() || !timed_.empty() || suspended_);
}

Nanoseconds Scheduler::read_clock(void* pc) {
  step();
  const std::uint32_t leap =
      choose_value(Decision::Kind::Leap, setup_.generous_timeouts ? kLeaps.size() + 1 : 2,
                   setup_.liberties.early_timeouts);
  if (leap != 0) {
    trace({.act = Act::Leap, .pc = pc});
    advance_clock(clock_.read() + kLeaps[leap - 1].milliseconds * kMillisecond, true);
  }
  advance_clock(clock_.read() + kMicrosecond, false);
  const Nanoseconds time = clock_.read();
  observe({.act = Act::ReadClock, .pc = pc});
  return time;
}

// To run out at once and then be held back is as good as to run out at any later moment.
bool Scheduler::times_out_early(const Wait& wait) {
  if (!runnable_.has_several() && timed_.empty()) return false;
  const bool offered = setup_.liberties.early_timeouts &&
                       (setup_.generous_timeouts || wait.deadline - clock_.read() < kGenerous);
  if (choose_value(Decision::Kind::Timeout, 2, offered) == 0) return false;
  trace({.act = Act::EarlyTimeout, .pc = wait.pc});
  advance_clock(wait.deadline, true);
  return true;
}

Woken Scheduler::block(const Wait& wait) {
  ScheduledThread& thread = running();
  trace({.act = Act::Wait, .address = wait.address, .pc = wait.pc});
  memory_.drain();
  const bool timed = clock_.will_reach(wait.deadline);
  if (timed) {
    // Or a loop of sleeps would never be a livelock.
    count_step();
    if (wait.deadline <= clock_.read() || times_out_early(wait)) {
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
  switch_to(stop_running());
  return thread.woken;
}

template <class Reach>
int Scheduler::reach_waiters(const volatile void* address, int most, std::uint32_t bits,
                             Reach reach) {
  if (blocked_.empty()) return 0;
  boost::container::static_vector<ScheduledThread*, kMaxThreads + 1> waiting;
  blocked_.for_each([&](ThreadId id) {
    const Wait& wait = threads_[id].wait;
    if (wait.address == address && (wait.bits & bits) != 0) waiting.push_back(&threads_[id]);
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

int Scheduler::wake(const volatile void* address, int most, std::uint32_t bits) {
  return reach_waiters(address, most, bits,
                       [&](ScheduledThread& thread) { make_runnable(thread, Woken::Notified); });
}

int Scheduler::requeue(const volatile void* from, const volatile void* to, int most) {
  return reach_waiters(from, most, ~0U, [&](ScheduledThread& thread) {
    thread.wait.address = to;
    thread.waiting_since = ++steps_;
  });
}

int Scheduler::waiters(const volatile void* address) const {
  int count = 0;
  blocked_.for_each([&](ThreadId id) { count += threads_[id].wait.address == address ? 1 : 0; });
  return count;
}

}  // namespace refrace
