#include "sched/strategy.hpp"

#include <algorithm>

namespace refrace {

Guided::Guided(Schedule schedule) : schedule_(std::move(schedule)), followed_(schedule_.size()) {
  for (const Decision& decision : schedule_)
    by_step_.emplace_back(decision.at.step, by_step_.size());
  std::ranges::sort(by_step_);
}

void Guided::thread_started(ThreadId thread, const ThreadName& name) {
  if (thread >= spawned_.size()) spawned_.resize(thread + 1);
  spawned_[thread] = name;
}

ThreadName Guided::name_of(ThreadId thread) const {
  return thread < spawned_.size() && spawned_[thread].is_spawned() ? spawned_[thread]
                                                                   : ThreadName{thread};
}

template <class Applies>
const Decision* Guided::follow(const Position& at, Applies applies) {
  for (auto next = std::ranges::lower_bound(by_step_, std::pair(at.step, 0U));
       next != by_step_.end() && next->first == at.step; ++next) {
    const Decision& decision = schedule_[next->second];
    if (decision.at.op == at.op && decision.thread() == name_of(at.thread) && applies(decision)) {
      followed_[next->second] = true;
      return &decision;
    }
  }
  return nullptr;
}

Choice Guided::choose_thread(const Offer& offer) {
  std::optional<Choice> choice;
  follow(offer.at, [&](const Decision& decision) {
    const bool suspend = decision.kind == Decision::Kind::Suspend;
    offer.runnable.for_each([&](ThreadId thread) {
      if (decision.switches() && name_of(thread) == decision.next() &&
          (!suspend || (offer.may_suspend && thread != offer.at.thread))) {
        choice = {thread, suspend};
      }
    });
    return choice.has_value();
  });
  return choice.value_or(Choice{offer.by_default});
}

std::uint32_t Guided::choose_value(const Position& at, Decision::Kind kind, std::uint32_t options) {
  const Decision* found = follow(at, [&](const Decision& decision) {
    return decision.kind == kind && decision.value < options;
  });
  return found != nullptr ? found->value : 0;
}

std::optional<std::size_t> Guided::diverged_at() const {
  const auto missed = std::find(followed_.begin(), followed_.end(), false);
  if (missed == followed_.end()) return std::nullopt;
  return missed - followed_.begin();
}

RandomValues::RandomValues(std::uint64_t seed)
    : random_(seed),
      disturbances_left_(random_.percent(50) ? 1U << random_.below(4) : 0),
      value_odds_(random_.between(2, 5)),
      suspends_(random_.percent(20)) {}

std::uint32_t RandomValues::choose_value(const Position& at, Decision::Kind kind,
                                         std::uint32_t options) {
  using enum Decision::Kind;
  // A failure in the set-up mostly leaves the threads with nothing to do.
  if (kind == BadAlloc && at.thread == 0 && random_.percent(75)) return 0;
  const std::uint32_t odds = kind == Waiter                     ? 2
                             : kind == Stale || kind == Timeout ? value_odds_
                                                                : 2 * value_odds_;
  std::uint32_t& left = kind == Waiter ? waiters_left_
                        : kind == Fail && (at.thread == 0 || at.op == kMaxOps - 1)
                            ? setup_failures_left_
                        : kind == Stale || kind == Fail ? weak_left_
                                                        : disturbances_left_;
  if (left == 0 || random_.below(odds) != 0) return 0;
  --left;
  return random_.between(1, options - 1);
}

Choice RandomValues::depart(const Offer& offer, ThreadId thread) {
  if (thread == offer.by_default || departures_left_ == 0) return {offer.by_default};
  --departures_left_;
  return {thread, suspends_ && offer.may_suspend && thread != offer.at.thread};
}

RandomWalk::RandomWalk(std::uint64_t seed)
    : RandomValues(seed), switch_odds_(2U << random_.below(4)), stubborn_(random_.percent(5)) {}

Choice RandomWalk::choose_thread(const Offer& offer) {
  if (offer.reason == Offer::Reason::Yield && stubborn_) return depart(offer, offer.at.thread);
  if (offer.reason == Offer::Reason::Step) {
    if (preemptions_left_ == 0 || random_.below(switch_odds_) != 0) return {offer.by_default};
    --preemptions_left_;
  }
  const ThreadSet others = offer.runnable.without(offer.at.thread);
  return depart(offer, others.nth(random_.below(others.size())));
}

Pct::Pct(std::uint64_t seed, std::uint32_t threads, std::uint32_t offers) : RandomValues(seed) {
  for (std::uint32_t thread = 0; thread <= threads; ++thread) give_priority(thread);
  const std::uint32_t changes = random_.percent(45) ? 1 : random_.percent(70) ? 2 : 3;
  for (std::uint32_t i = 0; i < changes; ++i) {
    change_points_[i] = random_.between(1, std::max(offers, 1U));
  }
}

void Pct::give_priority(ThreadId thread) {
  priority_[thread] = static_cast<std::int32_t>(random_.between(1, 1U << 30));
}

Choice Pct::choose_thread(const Offer& offer) {
  ++offers_;
  if (offer.reason == Offer::Reason::Yield ||
      std::ranges::find(change_points_, offers_) != change_points_.end()) {
    priority_[offer.at.thread] = --lowest_;
  }
  ThreadId highest = offer.by_default;
  offer.runnable.for_each([&](ThreadId thread) {
    if (priority_[thread] > priority_[highest]) highest = thread;
  });
  return depart(offer, highest);
}

Ambush::Ambush(std::uint64_t seed, const Position& window)
    : RandomValues(seed),
      window_(window),
      others_lead_(random_.percent(50)),
      others_stop_inside_(random_.percent(30)),
      return_odds_(random_.percent(30) ? 100 : random_.between(2, 4)),
      repeats_left_(random_.below(3)) {
  // A write is followed by two points, one on each side of the plain accesses behind it.
  if (random_.percent(20)) ++window_.step;
}

Choice Ambush::any_of(const Offer& offer, ThreadSet among) {
  if (among.empty()) among = offer.runnable;
  return depart(offer, among.nth(random_.below(among.size())));
}

Choice Ambush::victim_at(const Offer& offer) {
  const Position& at = offer.at;
  bool gives_way = false;
  if (!sprung_) {
    sprung_ = at.op > window_.op || (at.op == window_.op && at.step >= window_.step);
    gives_way = sprung_ || (others_lead_ && at.step == 0 && random_.percent(35));
  } else if (at.op == window_.op) {
    gives_way = repeats_left_ > 0 && random_.percent(45);
    repeats_left_ -= gives_way ? 1 : 0;
  } else {
    gives_way = at.step == 0 && random_.percent(25);
  }
  return gives_way ? any_of(offer, offer.runnable.without(at.thread)) : Choice{at.thread};
}

Choice Ambush::other_at(const Offer& offer) {
  const bool between = offer.at.step == 0;
  const std::uint32_t odds = !between ? 10 : sprung_ ? return_odds_ : 2;
  if ((!between && !others_stop_inside_) || random_.below(odds) != 0) return {offer.at.thread};
  if (offer.runnable.has(window_.thread) && random_.percent(70)) {
    return depart(offer, window_.thread);
  }
  return any_of(offer, offer.runnable.without(offer.at.thread));
}

Choice Ambush::choose_thread(const Offer& offer) {
  if (offer.reason == Offer::Reason::Yield) return {offer.by_default};
  if (offer.reason == Offer::Reason::Step) {
    return offer.at.thread == window_.thread ? victim_at(offer) : other_at(offer);
  }
  if (!sprung_ && !others_lead_ && offer.runnable.has(window_.thread)) {
    return depart(offer, window_.thread);
  }
  const bool holds_back = sprung_ && random_.below(return_odds_) != 0;
  return any_of(offer, holds_back ? offer.runnable.without(window_.thread) : offer.runnable);
}

LockStep::LockStep(std::uint64_t seed, const Position& window)
    : RandomValues(seed),
      window_(window),
      stride_(random_.percent(55) ? 2 : random_.between(1, 3)),
      operations_left_(random_.percent(65) ? 0 : stride_) {}

Choice LockStep::choose_thread(const Offer& offer) {
  const Position& at = offer.at;
  const ThreadSet others = offer.runnable.without(window_.thread);
  if (offer.reason == Offer::Reason::Yield || !offer.runnable.has(window_.thread)) {
    return {offer.by_default};
  }
  if (at.thread == window_.thread) {
    if (at.op != window_.op || at.step < window_.step) return {at.thread};
    operations_left_ = stride_;
  } else if (offer.reason == Offer::Reason::Step) {
    // A thread that was stopped between two operations is past that point when it goes on.
    if (at.step == 0 && operations_left_ > 0) --operations_left_;
    return operations_left_ > 0 ? Choice{at.thread} : depart(offer, window_.thread);
  } else if (operations_left_ == 0 || at.thread != 0) {
    return depart(offer, window_.thread);
  }
  if (!other_ || !others.has(*other_)) other_ = others.nth(random_.below(others.size()));
  return depart(offer, *other_);
}

}  // namespace refrace
