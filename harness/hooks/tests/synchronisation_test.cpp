// Weak memory beyond plain atomics, and the exhaustive search itself.
#include <gtest/gtest.h>
#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <set>

#include "machine.hpp"

namespace refrace::test {
namespace {

// Throughout: each test is about what orders these accesses other than their own order.
constexpr auto kRelaxed = std::memory_order_relaxed;
using Pairs = std::set<std::pair<int, int>>;

class Synchronisation : public testing::Test {
 protected:
  // The values that `a` and `b` can end with.
  Pairs outcomes(const std::vector<Body>& threads, Bounds bounds = kUnbounded) {
    Pairs pairs;
    const auto reset = [&] {
      x = y = a = b = 0;
      once = PTHREAD_ONCE_INIT;
    };
    schedules = run_every_schedule(threads, reset, [&] { pairs.emplace(a, b); }, bounds);
    return pairs;
  }

  static void locked(pthread_mutex_t& mutex, const Body& body) {
    pthread_mutex_lock(&mutex);
    body();
    pthread_mutex_unlock(&mutex);
  }

  const Body send = [this] {
    x.store(1, kRelaxed);
    y.store(1, kRelaxed);
  };
  const Body receive = [this] {
    a = y.load(kRelaxed);
    b = x.load(kRelaxed);
  };

  std::atomic<int> x, y;
  int a = 0, b = 0;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, other_mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_once_t once = PTHREAD_ONCE_INIT;
  std::uint64_t schedules = 0;
};

const Pairs kAll = {{0, 0}, {0, 1}, {1, 0}, {1, 1}};

TEST_F(Synchronisation, OnlyTheSameLockOrders) {
  EXPECT_EQ(outcomes({[&] { locked(mutex, send); }, [&] { locked(mutex, receive); }}),
            (Pairs{{0, 0}, {1, 1}}));
  EXPECT_EQ(outcomes({[&] { locked(mutex, send); }, [&] { locked(other_mutex, receive); }}), kAll);
}

TEST_F(Synchronisation, AConditionWaitReleasesAndAcquiresItsMutex) {
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  const Body wait = [&] {
    while (y.load(kRelaxed) == 0) pthread_cond_wait(&condition, &mutex);
    receive();
  };
  const Body signal = [&] {
    locked(mutex, send);
    pthread_cond_signal(&condition);
  };
  EXPECT_EQ(outcomes({[&] { locked(mutex, wait); }, signal}, {200, 3}), (Pairs{{1, 1}}));
}

TEST_F(Synchronisation, EveryCallerOfOnceSeesWhatTheInitialiserDid) {
  static const Body* initialise = nullptr;
  initialise = &send;
  const auto call_then_read = [&](int& seen) {
    pthread_once(&once, [] { (*initialise)(); });
    seen = x.load(kRelaxed);
  };
  EXPECT_EQ(outcomes({[&] { call_then_read(a); }, [&] { call_then_read(b); }}), (Pairs{{1, 1}}));
}

TEST_F(Synchronisation, MembarrierFencesTheOtherThreadToo) {
  const auto store_buffering = [&](const Body& barrier) {
    return outcomes({[&] {
                       x.store(1, kRelaxed);
                       std::atomic_signal_fence(std::memory_order_seq_cst);
                       a = y.load(kRelaxed);
                     },
                     [&] {
                       y.store(1, kRelaxed);
                       barrier();
                       b = x.load(kRelaxed);
                     }});
  };
  ASSERT_EQ(syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0), 0);
  EXPECT_EQ(store_buffering([] { syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0); }),
            (Pairs{{0, 1}, {1, 0}, {1, 1}}));
  EXPECT_EQ(store_buffering([] { std::atomic_thread_fence(std::memory_order_seq_cst); }), kAll);
}

TEST_F(Synchronisation, MemoryThatIsAllocatedAgainHasNoOldValues) {
  const auto reuse = [&](bool through_allocator) {
    return outcomes({send, [&] {
                       a = y.load(kRelaxed);
                       if (a == 0) return;
                       if (through_allocator) announce_allocation(&x, sizeof x);
                       b = x.load(kRelaxed);
                     }});
  };
  EXPECT_EQ(reuse(true), (Pairs{{0, 0}, {1, 1}}));
  EXPECT_EQ(reuse(false), (Pairs{{0, 0}, {1, 0}, {1, 1}}));
}

TEST_F(Synchronisation, ASpinningReaderSeesTheNewestValueInTheEnd) {
  const Body spin = [&] {
    while (y.load(kRelaxed) == 0) {
    }
    a = 1;
    b = x.load(kRelaxed);
  };
  EXPECT_EQ(outcomes({spin, send}, {.preemptions = 3, .weak_choices = 200}),
            (Pairs{{1, 0}, {1, 1}}));
}

TEST_F(Synchronisation, TwoSpinningThreadsDoNotStarveAThird) {
  const auto wait = [&](int& seen) {
    while (y.load(kRelaxed) == 0) sched_yield();
    seen = x.load(kRelaxed);
  };
  EXPECT_EQ(outcomes({[&] { wait(a); }, [&] { wait(b); }, send}, {2, 2}), kAll);
}

TEST_F(Synchronisation, OnlyAWeakCompareExchangeFailsSpuriously) {
  const auto attempt = [&](bool weak) {
    return outcomes({[&] {
      const bool done = weak ? x.compare_exchange_weak(b, 5, kRelaxed)
                             : x.compare_exchange_strong(b, 5, kRelaxed);
      a = (done ? 1 : 0) + x.load(kRelaxed);
    }});
  };
  EXPECT_EQ(attempt(true), (Pairs{{0, 0}, {6, 0}}));
  EXPECT_EQ(attempt(false), (Pairs{{6, 0}}));
}

TEST_F(Synchronisation, ASpuriousFailureEvaluatesItsArgumentsOnce) {
  const Body attempt = [&] {
    int word = 0;
    int expected = 0;
    a = __atomic_compare_exchange_n(&word, &expected, ++b, true, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
  };
  EXPECT_EQ(outcomes({attempt}), (Pairs{{0, 1}, {1, 1}}));
}

TEST_F(Synchronisation, WeakChoicesAreBounded) {
  EXPECT_EQ(outcomes({send, receive}, {200, 0}), (Pairs{{0, 0}, {0, 1}, {1, 1}}));
  EXPECT_EQ(outcomes({send, receive}, {0, 1}), kAll);
}

// Two threads of three steps interleave in 20 ways, of which 2 have no preemption, 4 have one,
// 8 have two, 4 have three and 2 have four.
TEST_F(Synchronisation, TheSearchRunsEachInterleavingWithinTheBoundOnce) {
  const Body three_steps = [&] {
    for (const std::atomic<int>& word : std::array<std::atomic<int>, 3>{}) a += word.load(kRelaxed);
  };
  std::vector<std::uint64_t> counts;
  for (std::uint32_t preemptions = 0; preemptions <= 5; ++preemptions) {
    outcomes({three_steps, three_steps}, {preemptions, 0});
    counts.push_back(schedules);
  }
  EXPECT_EQ(counts, (std::vector<std::uint64_t>{2, 6, 14, 18, 20, 20}));
}

}  // namespace
}  // namespace refrace::test
