#include "testing/policies.hpp"

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace refrace {
namespace {

using Reason = Offer::Reason;

ThreadId any_of(const ThreadSet& threads, Random& random) {
  return threads.nth(random.below(threads.size()));
}

// Switches at each point with one chance.
class Walk final : public Policy {
 public:
  Walk(Random& random, std::uint32_t points)
      : random_(random.next()),
        odds_(random.percent(40) ? random.between(2, 4)
                                 : std::max(2U, points >> random.between(0, 5))) {}

  ThreadId pick(const Offer& offer) override {
    if (offer.reason == Reason::Step && random_.below(odds_) != 0) return offer.at.thread;
    return any_of(offer.runnable.without(offer.at.thread), random_);
  }

 private:
  Random random_;
  std::uint32_t odds_;
};

// Runs the thread of highest rank. One that yields goes to the bottom.
class Ranked : public Policy {
 public:
  void thread_started(ThreadId thread, const ThreadName&) override { draw_rank(thread); }

 protected:
  explicit Ranked(Random& random) : random_(random.next()) {
    draw_rank(0);
    // The main thread mostly starts all the others before any has done much.
    if (random_.percent(50)) raise(0);
  }

  void draw_rank(ThreadId thread) { ranks_[thread] = random_.between(1, kTop); }
  void lower(ThreadId thread) { ranks_[thread] = --lowest_; }
  void raise(ThreadId thread) { ranks_[thread] = ++highest_; }

  ThreadId highest_of(const ThreadSet& among, const Offer& offer) {
    if (offer.reason == Reason::Yield) lower(offer.at.thread);
    ThreadId highest = among.nth(0);
    among.for_each([&](ThreadId thread) {
      if (ranks_[thread] > ranks_[highest]) highest = thread;
    });
    return highest;
  }

  Random random_;

 private:
  static constexpr std::uint32_t kTop = 1U << 30;

  std::array<std::int64_t, kThreadSlots> ranks_{};
  std::int64_t lowest_ = 0;
  std::int64_t highest_ = kTop;
};

// PCT (Burckhardt et al., ASPLOS 2010): the running thread goes to the bottom at a few points.
class RankChanges final : public Ranked {
 public:
  RankChanges(Random& random, std::uint32_t points) : Ranked(random) {
    do {
      changes_.push_back(random_.between(1, points));
    } while (changes_.size() < 8 && random_.percent(60));
  }

  ThreadId pick(const Offer& offer) override {
    if (std::ranges::count(changes_, ++points_) != 0) lower(offer.at.thread);
    return highest_of(offer.runnable, offer);
  }

 private:
  std::vector<std::uint32_t> changes_;
  std::uint32_t points_ = 0;
};

// Partial-order sampling (Yuan, Yang and Gu, CAV 2018): each next event has a rank, which is drawn
// again when another event has used its location.
class PartialOrder final : public Ranked {
 public:
  explicit PartialOrder(Random& random) : Ranked(random) {}

  void observe(ThreadId thread, const Access& access) override {
    if (access.address == nullptr || access.act == Act::Unlock) return;
    draw_rank(thread);
    used_ = access.address;
  }

  ThreadId pick(const Offer& offer) override {
    if (const volatile void* used = std::exchange(used_, nullptr)) {
      offer.runnable.for_each([&](ThreadId thread) {
        if (offer.intents[thread].address == used) draw_rank(thread);
      });
    }
    return highest_of(offer.runnable, offer);
  }

 private:
  const volatile void* used_ = nullptr;
};

// For a policy that holds threads back: those that only wait for a held one must not keep it so.
class Waiting {
 public:
  void observe(const Access& access) {
    if (is_atomic(access.act) && access.changes()) yielded_ = {};
  }

  // Whether all the threads that are not held have yielded, if there are any.
  bool are_all(const ThreadSet& not_held, const Offer& offer) {
    if (offer.reason == Reason::Yield) yielded_.add(offer.at.thread);
    bool all = true;
    not_held.for_each([&](ThreadId thread) { all &= yielded_.has(thread); });
    if (all) yielded_ = {};
    return all;
  }

 private:
  ThreadSet yielded_;
};

// SURW (Zhao et al., ASPLOS 2025): the next event on the focus goes to a thread with a chance in
// proportion to those that it and its unborn descendants have left. All orders of those events are
// then equally likely.
class UniformWalk final : public Ranked {
 public:
  UniformWalk(Random& random, const Focus& focus) : Ranked(random), focus_(focus) {
    left_[0] = events_of({});
    choose_among_all();
  }

  void thread_started(ThreadId thread, const ThreadName& name) override {
    Ranked::thread_started(thread, name);
    left_[thread] = events_of(name);
    last_ = std::max(last_, thread);
    child_ = thread;
  }

  void observe(ThreadId thread, const Access& access) override {
    waiting_.observe(access);
    if (access.act == Act::Spawn) {
      const std::uint32_t both = std::max(left_[thread], left_[child_]);
      if (chosen_ == thread && random_.below(both) < left_[child_]) chosen_ = child_;
      left_[thread] = both - left_[child_];
    } else if (access.address != nullptr && focus_.has(site_of(access.pc))) {
      left_[thread] -= left_[thread] != 0 ? 1 : 0;
      choose_among_all();
    }
  }

  ThreadId pick(const Offer& offer) override {
    const bool yields = offer.reason == Reason::Yield && offer.at.thread == chosen_;
    if (offer.runnable.has(chosen_) && !yields) return chosen_;
    ThreadSet not_held;
    offer.runnable.for_each([&](ThreadId thread) {
      if (!focus_.has(site_of(offer.intents[thread].pc))) not_held.add(thread);
    });
    if (yields) not_held.remove(chosen_);
    if (!waiting_.are_all(not_held, offer)) return highest_of(not_held, offer);
    choose_among(offer.reason == Reason::Yield ? offer.runnable.without(offer.at.thread)
                                               : offer.runnable);
    return chosen_;
  }

 private:
  std::uint32_t events_of(const ThreadName& name) const {
    std::uint32_t events = 0;
    for (const Focus::Share& share : std::span(focus_.shares).first(focus_.share_count)) {
      events += name.leads_to(share.thread) ? share.events : 0;
    }
    return events;
  }

  void choose_among_all() {
    ThreadSet threads;
    for (ThreadId thread = 0; thread <= last_; ++thread) threads.add(thread);
    choose_among(threads);
  }

  void choose_among(const ThreadSet& threads) {
    std::uint64_t total = 0;
    threads.for_each([&](ThreadId thread) { total += left_[thread]; });
    chosen_ = any_of(threads, random_);
    std::int64_t rest = random_.below(total);
    threads.for_each([&](ThreadId thread) {
      if (rest >= 0 && rest < left_[thread]) chosen_ = thread;
      rest -= left_[thread];
    });
  }

  const Focus& focus_;
  std::array<std::uint32_t, kThreadSlots> left_{};
  ThreadId last_ = 0;
  ThreadId child_ = 0;
  ThreadId chosen_ = 0;
  Waiting waiting_;
};

// Turns pairs round: a thread that comes to a pair's first access waits until another has made the
// second on that location. Those that were seen in only one order come first.
class Reversal final : public Ranked {
 public:
  Reversal(Random& random, Knowledge& knowledge)
      : Ranked(random), odds_(random_.percent(60) ? 1 : 1U << random_.between(1, 6)) {
    const auto pairs = std::span(knowledge.pairs).first(knowledge.pair_count);
    const auto cost = [&](const Pair& pair) {
      return (pair.tries + 1) * (knowledge.has_pair(pair.second, pair.first) ? 8 : 1);
    };
    do {
      Pair* best = &random_.pick(pairs);
      for (int draws = 0; draws < 3; ++draws) {
        if (Pair& other = random_.pick(pairs); cost(other) < cost(*best)) best = &other;
      }
      ++best->tries;
      aims_.push_back(*best);
    } while (aims_.size() < 4 && random_.percent(40));
  }

  void observe(ThreadId thread, const Access& access) override {
    waiting_.observe(access);
    held_.remove(thread);
    held_.for_each([&](ThreadId other) {
      if (holds_[other].address != access.address || holds_[other].until != site_of(access.pc)) {
        return;
      }
      held_.remove(other);
      if (random_.percent(50)) raise(other);
    });
  }

  ThreadId pick(const Offer& offer) override {
    const Intent& intent = offer.intents[offer.at.thread];
    for (const Pair& aim : aims_) {
      if (offer.reason == Reason::Stop || aim.first != site_of(intent.pc)) continue;
      if (random_.below(odds_) != 0) continue;
      held_.add(offer.at.thread);
      holds_[offer.at.thread] = {intent.address, aim.second};
    }
    ThreadSet not_held = offer.runnable;
    held_.for_each([&](ThreadId thread) { not_held.remove(thread); });
    if (not_held.size() == offer.runnable.size() || !waiting_.are_all(not_held, offer)) {
      return highest_of(not_held, offer);
    }
    ThreadSet able = offer.runnable;
    not_held.for_each([&](ThreadId thread) { able.remove(thread); });
    const ThreadId released = any_of(able, random_);
    held_.remove(released);
    raise(released);
    return released;
  }

 private:
  struct Hold {
    const volatile void* address;
    Site until;
  };

  std::uint32_t odds_;  // against holding a thread, since a loop comes by many times
  std::vector<Pair> aims_;
  ThreadSet held_;
  std::array<Hold, kThreadSlots> holds_;
  Waiting waiting_;
};

}  // namespace

std::unique_ptr<Policy> draw_policy(Random& random, Knowledge& knowledge, std::uint32_t points) {
  const std::uint32_t roll = random.below(100);
  if (roll < 25 && knowledge.pair_count != 0) return std::make_unique<Reversal>(random, knowledge);
  if (roll < 45 && knowledge.focus.share_count != 0) {
    return std::make_unique<UniformWalk>(random, knowledge.focus);
  }
  if (roll < 60) return std::make_unique<PartialOrder>(random);
  if (roll < 80) return std::make_unique<RankChanges>(random, points);
  return std::make_unique<Walk>(random, points);
}

}  // namespace refrace
