// Assembly and volatile accesses, against a machine with store buffers.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "litmus.hpp"
#include "machine.hpp"
#include "program/random.hpp"
#include "store_buffers.hpp"

namespace refrace::test {
namespace {

struct Tally {
  std::size_t allowed = 0;
  std::size_t never_shown = 0;
  std::size_t programs_with_a_gap = 0;

  testing::AssertionResult add(const Litmus& litmus, Perform perform) {
    const std::set<Values> legal = outcomes_on_store_buffers(litmus);
    const std::set<Values> observed = observed_outcomes(litmus, perform);
    if (!std::ranges::includes(legal, observed)) {
      return testing::AssertionFailure() << "an outcome appears that x86-TSO forbids";
    }
    allowed += legal.size();
    never_shown += legal.size() - observed.size();
    programs_with_a_gap += legal != observed ? 1 : 0;
    return testing::AssertionSuccess();
  }
};

// Each thread that has a bit in `threads` gets an mfence after its first instruction.
Litmus with_fences(Litmus litmus, unsigned threads) {
  for (std::size_t t = 0; t < litmus.size(); ++t) {
    if ((threads >> t & 1) != 0) litmus[t].insert(litmus[t].begin() + 1, fence(SeqCst));
  }
  return litmus;
}

TEST(X86, TheClassicTestsShowExactlyWhatIsAllowed) {
  const std::pair<const char*, Litmus> classics[] = {
      {"SB", {{store(X, 1), load(Y)}, {store(Y, 1), load(X)}}},
      {"MP", {{store(X, 1), store(Y, 1)}, {load(Y), load(X)}}},
      {"LB", {{load(X), store(Y, 1)}, {load(Y), store(X, 1)}}},
      {"IRIW", {{load(X), load(Y)}, {load(Y), load(X)}, {store(X, 1)}, {store(Y, 1)}}},
      {"R", {{store(X, 1), store(Y, 1)}, {store(Y, 2), load(X)}}},
      {"2+2W", {{store(X, 1), store(Y, 2)}, {store(Y, 1), store(X, 2)}}}};
  for (const auto& [name, litmus] : classics) {
    for (unsigned fenced = 0; fenced < 4; ++fenced) {
      for (const Perform perform : {with_assembly, with_volatile}) {
        Tally tally;
        EXPECT_TRUE(tally.add(with_fences(litmus, fenced), perform)) << name << ", " << fenced;
        // A store that is overtaken by a later one to its location needs two orders of execution.
        const bool is_known_gap = name == std::string("R") && fenced == 1;
        EXPECT_EQ(tally.never_shown, is_known_gap ? 1 : 0) << name << ", " << fenced;
      }
    }
  }
}

TEST(X86, AStoreBufferShowsOnlyWithoutBothFences) {
  const Litmus litmus = {{store(X, 1), load(Y)}, {store(Y, 1), load(X)}};
  for (unsigned fenced = 0; fenced < 4; ++fenced) {
    EXPECT_EQ(
        observed_outcomes(with_fences(litmus, fenced), with_assembly).contains({0, 0, 1, 1, 0}),
        fenced != 3);
  }
}

Litmus random_x86_litmus(Random& random) {
  Litmus litmus(random.percent(80) ? 2 : 3);
  int written = 0;
  for (std::size_t t = 0; t < litmus.size(); ++t) {
    const std::uint32_t length = litmus.size() == 2 ? random.between(2, 3) : t == 2 ? 1 : 2;
    for (std::uint32_t i = 0; i < length; ++i) {
      // Mostly a store and then a load of another location, which is what buffers show in.
      const int at = static_cast<int>(random.percent(65) ? (t + (i == 0 ? 0 : 1)) % 2
                                                         : random.below(kLocations));
      const int expected = static_cast<int>(random.between(0, written));
      litmus[t].push_back(i == 1 && length == 3 && random.percent(30) ? fence(SeqCst)
                          : random.percent(i == 0 ? 20 : 55)          ? load(at)
                          : random.percent(80)                        ? store(at, ++written)
                          : random.percent(50)                        ? swap(at, ++written)
                                               : cas(at, expected, ++written, SeqCst));
    }
  }
  return litmus;
}

TEST(X86, RandomProgramsShowNothingThatStoreBuffersForbid) {
  constexpr int kPrograms = 5000;
  Tally tally;
  for (int seed = 0; seed < kPrograms; ++seed) {
    Random random(seed);
    ASSERT_TRUE(tally.add(random_x86_litmus(random), seed % 2 == 0 ? with_assembly : with_volatile))
        << seed;
  }
  std::cout << tally.never_shown << " of " << tally.allowed << " allowed outcomes never appear, in "
            << tally.programs_with_a_gap << " of " << kPrograms << " programs\n";
  EXPECT_LT(tally.never_shown, tally.allowed / 50);
}

// Whether two threads can be inside Peterson's lock at once.
bool peterson_lets_both_in(bool fences) {
  enum : int { Turn = 2 };
  std::array<int, kLocations> memory{};
  int inside = 0;
  bool both = false;
  const auto enter_and_leave = [&](int me) {
    const auto run = [&](const Instruction& instruction) {
      return with_assembly(instruction, memory.data());
    };
    run(store(me, 1));
    run(store(Turn, 1 - me));
    if (fences) run(fence(SeqCst));
    while (run(load(1 - me)) != 0 && run(load(Turn)) != me) {
    }
    both |= ++inside > 1;
    // A step, at which the other may come in.
    run(load(me));
    --inside;
    run(store(me, 0));
  };
  run_every_schedule(
      {[&] { enter_and_leave(0); }, [&] { enter_and_leave(1); }}, [&] { memory = {}; }, [] {},
      {.preemptions = 4, .weak_choices = 3});
  return both;
}

TEST(X86, PetersonsLockNeedsItsFence) {
  EXPECT_FALSE(peterson_lets_both_in(true));
  EXPECT_TRUE(peterson_lets_both_in(false));
}

}  // namespace
}  // namespace refrace::test
