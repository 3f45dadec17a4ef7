// Litmus tests, through the compiler's pass and the hooks, against the standard's own rules.
#include <gtest/gtest.h>

#include <algorithm>

#include "litmus.hpp"
#include "program/random.hpp"

namespace refrace::test {
namespace {

enum Expectation : std::uint8_t {
  Shown,
  Forbidden,
  Omitted,  // C++20 allows it, and docs/memory-model.md says that refrace does not show it
};

// `telling` is the start of the outcome that the test is known for. Unless that is an omission, the
// outcomes are exactly those that C++20 allows.
void expect(Expectation expectation, const Values& telling, const Litmus& litmus) {
  const auto has_telling = [&](const std::set<Values>& outcomes) {
    return std::ranges::any_of(outcomes, [&](const Values& values) {
      return std::equal(telling.begin(), telling.end(), values.begin());
    });
  };
  const Allowed allowed = allowed_outcomes(litmus);
  const std::set<Values> observed = observed_outcomes(litmus);
  EXPECT_EQ(has_telling(allowed.by_the_standard), expectation != Forbidden);
  EXPECT_EQ(has_telling(observed), expectation == Shown);
  EXPECT_EQ(observed, expectation == Omitted ? allowed.in_one_sequence : allowed.by_the_standard);
}

#define LITMUS(name, ...) \
  TEST(Litmus, name) { expect(__VA_ARGS__); }

Litmus store_buffering(Order write, Order read) {
  return {{store(X, 1, write), load(Y, read)}, {store(Y, 1, write), load(X, read)}};
}
Litmus fenced_store_buffering(Order first, Order second) {
  return {{store(X, 1), fence(first), load(Y)}, {store(Y, 1), fence(second), load(X)}};
}
LITMUS(StoreBufferingRelaxed, Shown, {0, 0}, store_buffering(Relaxed, Relaxed))
LITMUS(StoreBufferingReleaseAcquire, Shown, {0, 0}, store_buffering(Release, Acquire))
LITMUS(StoreBufferingSeqCstStores, Shown, {0, 0}, store_buffering(SeqCst, Acquire))
LITMUS(StoreBufferingSeqCstLoads, Shown, {0, 0}, store_buffering(Release, SeqCst))
LITMUS(StoreBufferingSeqCst, Forbidden, {0, 0}, store_buffering(SeqCst, SeqCst))
LITMUS(StoreBufferingSeqCstFences, Forbidden, {0, 0}, fenced_store_buffering(SeqCst, SeqCst))
LITMUS(StoreBufferingOneSeqCstFence, Shown, {0, 0}, fenced_store_buffering(SeqCst, AcqRel))
LITMUS(StoreBufferingFenceAgainstAccesses, Forbidden, {0, 0},
       {{store(X, 1), fence(SeqCst), load(Y)}, {store(Y, 1, SeqCst), load(X, SeqCst)}})
LITMUS(StoreBufferingExchanges, Shown, {0, 0, 0, 0},
       {{swap(X, 1, AcqRel), load(Y, Acquire)}, {swap(Y, 1, AcqRel), load(X, Acquire)}})

Litmus message_passing(Order write, Order read) {
  return {{store(X, 1), store(Y, 1, write)}, {load(Y, read), load(X)}};
}
Litmus fenced_message_passing(Order write, Order read) {
  return {{store(X, 1), fence(write), store(Y, 1)}, {load(Y), fence(read), load(X)}};
}
LITMUS(MessageRelaxed, Shown, {1, 0}, message_passing(Relaxed, Relaxed))
LITMUS(MessageReleaseOnly, Shown, {1, 0}, message_passing(Release, Relaxed))
LITMUS(MessageAcquireOnly, Shown, {1, 0}, message_passing(Relaxed, Acquire))
LITMUS(MessageReleaseAcquire, Forbidden, {1, 0}, message_passing(Release, Acquire))
LITMUS(MessageFences, Forbidden, {1, 0}, fenced_message_passing(Release, Acquire))
LITMUS(MessageFencesSwapped, Shown, {1, 0}, fenced_message_passing(Acquire, Release))
LITMUS(MessageFenceToLoad, Forbidden, {1, 0},
       {{store(X, 1), fence(Release), store(Y, 1)}, {load(Y, Acquire), load(X)}})
LITMUS(MessageStoreToFence, Forbidden, {1, 0},
       {{store(X, 1), store(Y, 1, Release)}, {load(Y), fence(Acquire), load(X)}})
LITMUS(MessageReleaseFenceTooEarly, Shown, {1, 0},
       {{fence(Release), store(X, 1), store(Y, 1)}, {load(Y, Acquire), load(X)}})
LITMUS(MessageAcquireFenceTooEarly, Shown, {1, 0},
       {{store(X, 1), store(Y, 1, Release)}, {fence(Acquire), load(Y), load(X)}})
LITMUS(MessageToFailedCas, Shown, {1, 0},
       {{store(X, 1), store(Y, 1, Release)}, {cas(Y, 7, 8, Acquire), load(X)}})
LITMUS(FailedCasMayBeStale, Shown, {1, 0},
       {{store(X, 1), store(Y, 1)}, {load(Y), cas(X, 1, 2, AcqRel)}})
LITMUS(CausalityIsTransitive, Forbidden, {1, 1, 0},
       {{store(X, 1)}, {load(X), store(Y, 1, Release)}, {load(Y, Acquire), load(X)}})
LITMUS(CausalityNeedsRelease, Shown, {1, 1, 0},
       {{store(X, 1)}, {load(X), store(Y, 1)}, {load(Y, Acquire), load(X)}})

LITMUS(CoherenceReadRead, Forbidden, {2, 1}, {{store(X, 1), store(X, 2)}, {load(X), load(X)}})
LITMUS(CoherenceWriteRead, Forbidden, {2, 1}, {{store(X, 1), load(X)}, {store(X, 2)}})
LITMUS(CoherenceReadWrite, Forbidden, {2, 2}, {{load(X), store(X, 1)}, {store(X, 2)}})
LITMUS(CoherenceWriteWrite, Forbidden, {1}, {{store(X, 1), store(X, 2)}, {store(Y, 1)}})
LITMUS(ExchangesAreAtomic, Forbidden, {0, 0}, {{swap(X, 1)}, {swap(X, 2)}})

LITMUS(ReleaseSequenceThroughExchange, Forbidden, {1, 2, 0},
       {{store(X, 1), store(Y, 1, Release)}, {swap(Y, 2)}, {load(Y, Acquire), load(X)}})
LITMUS(ReleaseSequenceEndsAtAStore, Shown, {1, 2, 0},
       {{store(X, 1), store(Y, 1, Release)}, {load(Y), store(Y, 2)}, {load(Y, Acquire), load(X)}})
// Before C++20 the releasing thread's own stores carried it on.
LITMUS(ReleaseSequenceEndsAtItsOwnStore, Shown, {2, 0},
       {{store(X, 1), store(Y, 1, Release), store(Y, 2)}, {load(Y, Acquire), load(X)}})

Litmus iriw(Order write, Order read) {
  return {{store(X, 1, write)},
          {store(Y, 1, write)},
          {load(X, read), load(Y, read)},
          {load(Y, read), load(X, read)}};
}
LITMUS(IriwReleaseAcquire, Shown, {1, 0, 1, 0}, iriw(Release, Acquire))
LITMUS(IriwSeqCst, Forbidden, {1, 0, 1, 0}, iriw(SeqCst, SeqCst))
LITMUS(IriwSeqCstFences, Forbidden, {1, 0, 1, 0},
       {{store(X, 1)},
        {store(Y, 1)},
        {load(X), fence(SeqCst), load(Y)},
        {load(Y), fence(SeqCst), load(X)}})

LITMUS(LoadBuffering, Omitted, {1, 1}, {{load(X), store(Y, 1)}, {load(Y), store(X, 1)}})
LITMUS(TwoPlusTwoWrites, Omitted, {1, 1}, {{store(X, 1), store(Y, 2)}, {store(Y, 1), store(X, 2)}})
LITMUS(SeqCstOrderAgainstReadsFrom, Omitted, {1, 0, 0},
       {{store(X, 1, SeqCst), store(Y, 1)},
        {load(Y), load(Z, SeqCst)},
        {store(Z, 1, SeqCst), load(X, SeqCst)}})

// Threads go round two locations, since that is what makes the cycles that orders decide.
Litmus random_litmus(Random& random) {
  Litmus litmus(random.percent(75) ? 2 : 3);
  int written = 0;
  for (std::size_t t = 0; t < litmus.size(); ++t) {
    const auto order_for = [&](Use use) {
      std::vector<Order> orders = weaker_orders(use, SeqCst);
      orders.push_back(SeqCst);
      return random.pick(orders);
    };
    const auto access = [&](std::size_t usual) {
      const int at = static_cast<int>(random.percent(85) ? usual % 2 : random.below(2));
      if (random.percent(40)) return load(at, order_for(Use::Load));
      if (random.percent(65)) return store(at, ++written, order_for(Use::Store));
      if (random.percent(50)) return swap(at, ++written, order_for(Use::Update));
      const int expected = static_cast<int>(random.between(0, written));
      return cas(at, expected, ++written, order_for(Use::Update));
    };
    litmus[t].push_back(access(t));
    if (t == 2) continue;
    if (litmus.size() == 2) {
      litmus[t].push_back(random.percent(60) ? fence(order_for(Use::Fence)) : access(t + 1));
    }
    litmus[t].push_back(access(t + 1));
  }
  return litmus;
}

TEST(Litmus, RandomProgramsShowAllThatFitsOneSequenceAndNothingElse) {
  constexpr int kPrograms = 600;
  for (int seed = 0; seed < kPrograms; ++seed) {
    Random random(seed);
    const Litmus litmus = random_litmus(random);
    ASSERT_EQ(observed_outcomes(litmus), allowed_outcomes(litmus).in_one_sequence) << seed;
  }
}

}  // namespace
}  // namespace refrace::test
