// What orders plain accesses and what does not, through the compiler pass and the hooks. Each test
// is about the orders that it writes, so they name no partners.
#include <gtest/gtest.h>
#include <sanitizer/tsan_interface.h>
#include <unistd.h>

#include <atomic>
#include <cstring>

#include "machine.hpp"

extern "C" void AnnotateIgnoreReadsBegin(const char*, int);
extern "C" void AnnotateIgnoreReadsEnd(const char*, int);

namespace refrace::test {
namespace {

using std::memory_order_acquire;
using std::memory_order_release;

struct Large {
  long first;
  long rest[3];
};

struct Shared {
  int data = 0;
  int word = 0;
  int second_word = 0;
  volatile int flag = 0;
  volatile int count = 0;
  char text[16] = "abc";
  char copy[16] = "";
  Large large{};
  int seen[3] = {};
} shared;

void barrier() { asm volatile("" ::: "memory"); }
void put(int value, int order, int& word = shared.word) { __atomic_store_n(&word, value, order); }
int get(int order, int& word = shared.word) { return __atomic_load_n(&word, order); }
void write_data() { shared.data = 1; }
void read_data() { shared.seen[0] = shared.data; }

// Under any schedule, with any stale loads.
bool races(const std::vector<Body>& threads) {
  bool raced = false;
  run_every_schedule(
      threads, [] { new (&shared) Shared; }, [] {}, {.preemptions = 3, .weak_choices = 2},
      [&](const Race&) { raced = true; });
  return raced;
}

// One thread writes the data and sends; the other reads it if it has received.
bool message_races(const Body& send, const std::function<bool()>& receive) {
  return races({[&] { write_data(), send(); },
                [&] {
                  if (receive()) read_data();
                }});
}

bool acquired() { return get(__ATOMIC_ACQUIRE) != 0; }

TEST(RaceRules, AReleaseFenceCoversOnlyWhatCameBeforeIt) {
  const auto fence = [] { std::atomic_thread_fence(memory_order_release); };
  EXPECT_FALSE(message_races([&] { fence(), put(1, __ATOMIC_RELAXED); }, acquired));
  EXPECT_TRUE(races({[&] { fence(), write_data(), put(1, __ATOMIC_RELAXED); },
                     [] {
                       if (acquired()) read_data();
                     }}));
}

TEST(RaceRules, ARelaxedDecrementBetweenFencesIsNoRaceWithTheLastOwner) {
  const auto drop = [](bool fences, const Body& meanwhile) {
    return [=] {
      if (fences) std::atomic_thread_fence(memory_order_release);
      meanwhile();
      if (__atomic_fetch_add(&shared.word, 1, __ATOMIC_RELAXED) == 0) return;
      std::atomic_thread_fence(memory_order_acquire);
      shared.word = shared.second_word = 0;
    };
  };
  const Body peek = [] { get(__ATOMIC_RELAXED); };
  EXPECT_FALSE(races({drop(true, peek), drop(true, peek)}));
  EXPECT_TRUE(races({drop(false, peek), drop(true, peek)}));
  EXPECT_TRUE(
      races({drop(true, [] { put(1, __ATOMIC_RELAXED, shared.second_word); }), drop(true, peek)}));
}

TEST(RaceRules, AnAcquireFenceGainsOnlyWhatWasRead) {
  const auto receive_once_past = [](int value) {
    const bool got = get(__ATOMIC_RELAXED) > value;
    std::atomic_thread_fence(memory_order_acquire);
    if (got) read_data();
  };
  const Body send = [] { put(1, __ATOMIC_RELEASE), write_data(), put(2, __ATOMIC_RELEASE); };
  EXPECT_FALSE(races({send, [&] { receive_once_past(1); }}));
  EXPECT_TRUE(races({send, [&] { receive_once_past(0); }}));
}

TEST(RaceRules, AnUpdateCarriesAReleaseOnAndAStoreDoesNot) {
  const auto got_two = [] { return get(__ATOMIC_ACQUIRE) == 2; };
  EXPECT_FALSE(message_races(
      [] { put(1, __ATOMIC_RELEASE), __atomic_fetch_max(&shared.word, 2, __ATOMIC_RELAXED); },
      got_two));
  EXPECT_TRUE(message_races([] { put(1, __ATOMIC_RELEASE), put(2, __ATOMIC_RELAXED); }, got_two));
}

TEST(RaceRules, ARaceThatNeedsAStaleLoad) {
  const auto dekker = [](int write, int read) {
    const auto enter = [&](int& mine, int& theirs) {
      put(1, write, mine);
      if (get(read, theirs) == 0) write_data();
    };
    return races({[&] { enter(shared.word, shared.second_word); },
                  [&] { enter(shared.second_word, shared.word); }});
  };
  EXPECT_FALSE(dekker(__ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  EXPECT_TRUE(dekker(__ATOMIC_RELEASE, __ATOMIC_ACQUIRE));
}

TEST(RaceRules, OnlyACompareExchangeThatSucceedsIsAWrite) {
  const auto against_a_read = [](int expected) {
    return races({[=] { __sync_val_compare_and_swap(&shared.data, expected, 5); }, read_data});
  };
  EXPECT_FALSE(against_a_read(1));
  EXPECT_TRUE(against_a_read(0));
}

TEST(RaceRules, EveryByteOfAnAtomicCounts) {
  const auto write_byte = [](void* object, int index) { static_cast<char*>(object)[index] = 1; };
  const Body load_word = [] { get(__ATOMIC_SEQ_CST); };
  EXPECT_TRUE(races({load_word, [&] { write_byte(&shared.word, 3); }}));
  EXPECT_FALSE(races({load_word, [&] { write_byte(&shared.second_word, 0); }}));
  const Body load_large = [] {
    Large into;
    __atomic_load(&shared.large, &into, __ATOMIC_SEQ_CST);
  };
  EXPECT_TRUE(races({load_large, [&] { write_byte(&shared.large, sizeof(Large) - 1); }}));
}

TEST(RaceRules, ALargeAtomicHasTheOrderThatItIsGiven) {
  const auto with = [](int write, int read) {
    return message_races(
        [=] {
          Large one{1, {}};
          __atomic_store(&shared.large, &one, write);
        },
        [=] {
          Large into;
          __atomic_load(&shared.large, &into, read);
          return into.first != 0;
        });
  };
  EXPECT_FALSE(with(__ATOMIC_RELEASE, __ATOMIC_ACQUIRE));
  EXPECT_TRUE(with(__ATOMIC_RELAXED, __ATOMIC_ACQUIRE));
  EXPECT_TRUE(with(__ATOMIC_RELEASE, __ATOMIC_RELAXED));
}

TEST(RaceRules, BlockAndStringFunctionsTouchWhatTheyNeed) {
  const auto against_byte = [](int index, const Body& call) {
    return races({call, [=] { shared.text[index] = shared.text[index] == 0 ? 0 : 'x'; }});
  };
  const Body length = [] { shared.seen[1] = static_cast<int>(std::strlen(shared.text)); };
  const Body copy = [] { std::memcpy(shared.copy, shared.text, 6); };
  const Body compare = [] { shared.seen[1] = std::strcmp(shared.text, "aZZZ"); };
  EXPECT_TRUE(against_byte(3, length));
  EXPECT_FALSE(against_byte(4, length));
  EXPECT_TRUE(against_byte(5, copy));
  EXPECT_FALSE(against_byte(6, copy));
  EXPECT_TRUE(against_byte(1, compare));
  EXPECT_FALSE(against_byte(2, compare));
  EXPECT_TRUE(races({copy, [] { std::memset(shared.copy + 5, 0, 2); }}));
}

TEST(RaceRules, AnAnnotationExcusesARaceButOrdersNothing) {
  EXPECT_TRUE(
      message_races([] { __tsan_release(&shared), put(1, __ATOMIC_RELAXED); },
                    [] { return get(__ATOMIC_RELAXED) != 0 && (__tsan_acquire(&shared), true); }));
  EXPECT_FALSE(races({write_data, [] {
                        AnnotateIgnoreReadsBegin("", 0);
                        read_data();
                        AnnotateIgnoreReadsEnd("", 0);
                      }}));
}

#ifdef __x86_64__
void set_flag() { shared.flag = 1; }
void set_count() { shared.count = 1; }
bool flag_is_set() { return shared.flag != 0; }

TEST(RaceRules, AVolatileStoreReleasesUpToTheLastCompilerBarrier) {
  EXPECT_TRUE(message_races([] { set_flag(); }, flag_is_set));
  EXPECT_FALSE(message_races([] { barrier(), set_flag(); }, flag_is_set));
  EXPECT_FALSE(message_races([] { getppid(), set_flag(); }, flag_is_set));
  EXPECT_FALSE(message_races([] { std::atomic_signal_fence(memory_order_release), set_flag(); },
                             flag_is_set));
  EXPECT_TRUE(races({[] { barrier(), write_data(), set_flag(); },
                     [] {
                       if (flag_is_set()) read_data();
                     }}));
}

TEST(RaceRules, AVolatileStoreReleasesEarlierVolatileAccesses) {
  const Body clear_plainly = [] {
    if (flag_is_set()) const_cast<int&>(shared.count) = 0;
  };
  EXPECT_FALSE(races({[] { set_count(), set_flag(); }, clear_plainly}));
  EXPECT_TRUE(races({[] { set_flag(), set_count(); }, clear_plainly}));
}

TEST(RaceRules, AnAssemblyStoreReleases) {
  EXPECT_FALSE(message_races([] { asm volatile("movl $1, %0"
                                               : "=m"(shared.flag)
                                               :
                                               : "memory"); },
                             flag_is_set));
}

TEST(RaceRules, OnlyAnEmptyBarrierOrdersRelaxedAtomics) {
  const auto between = [](const Body& separator) {
    return message_races([&] { separator(), put(1, __ATOMIC_RELAXED); },
                         [&] { return get(__ATOMIC_RELAXED) != 0 && (separator(), true); });
  };
  EXPECT_FALSE(between(barrier));
  EXPECT_TRUE(between([] { std::atomic_signal_fence(std::memory_order_seq_cst); }));
  EXPECT_TRUE(between([] { asm volatile("pause" ::: "memory"); }));
  EXPECT_TRUE(between([] { asm volatile("" : : "r"(&shared) : "memory"); }));
}

TEST(RaceRules, DrainingOrdersNothing) {
  const auto mfence = [] { asm volatile("mfence" ::: "memory"); };
  EXPECT_TRUE(races({[&] { write_data(), mfence(); }, [&] { mfence(), read_data(); }}));
}

TEST(RaceRules, AWriteInsideAVolatileIncrement) {
  const Body increment = [] { shared.count = shared.count + 1; };
  EXPECT_TRUE(races({increment, increment}));
  EXPECT_TRUE(races({increment, [] { __sync_fetch_and_add(&shared.count, 1); }}));
  EXPECT_FALSE(races({increment, [] { shared.seen[1] = shared.count; }}));
  EXPECT_FALSE(races({[] { shared.count = 1; }, [] { shared.count = 2; }}));
}
#endif

}  // namespace
}  // namespace refrace::test
