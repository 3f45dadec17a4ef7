// Futexes, and the fences that reach every thread.
#include <linux/futex.h>
#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "fixture.hpp"
#include "hooks/edges.hpp"

namespace refrace::test {
namespace {

class Futexes : public Primitives {
 protected:
  Futexes() {
    before = [&] { word = other = 0; };
    bounds.preemptions = 0;
  }

  template <class Fourth = long>
  static long futex(void* address, int operation, int value = 0, Fourth fourth = 0,
                    void* second = nullptr, unsigned third = 0) {
    return syscall(SYS_futex, address, operation, value, fourth, second, third);
  }

  // It gives up after a minute, and notes its name only if it was woken.
  Body waiter(const char* name, int& on, unsigned bits = FUTEX_BITSET_MATCH_ANY) {
    return [=, this, &on] {
      const timespec until = from_now(CLOCK_MONOTONIC, 60 * kSecond);
      if (futex(&on, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, nullptr, bits) == 0) note(name);
    };
  }
  Body later(const std::function<long()>& call) {
    return [=, this] { let_others_block(), note_result(call()); };
  }

  int word = 0;
  int other = 0;
};

TEST_F(Futexes, MistakesFailAsInTheKernel) {
  const timespec none{};
  const timespec bad{0, kSecond};
  const timespec negative{-1, 0};
  EXPECT_THAT(
      as_natively([&] {
        note_result(futex(&word, FUTEX_WAIT, 1));
        note_result(futex(&word, FUTEX_WAIT, 0, &none));
        note_result(futex(&word, FUTEX_WAIT, 1, &bad));
        note_result(futex(&word, FUTEX_WAIT_BITSET, 0, &negative, nullptr, 1));
        note_result(futex(&word, FUTEX_WAIT_BITSET, 0, &none));
        note_result(futex(&word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 0, &none, nullptr, 1));
        note_result(futex(&word, FUTEX_WAKE | FUTEX_CLOCK_REALTIME, 1));
        note_result(futex(&word, FUTEX_WAKE_BITSET, 1));
        note_result(futex(reinterpret_cast<char*>(&word) + 1, FUTEX_WAKE, 1));
        note_result(futex(nullptr, FUTEX_WAIT_PRIVATE));
        note_result(futex(nullptr, FUTEX_WAKE_PRIVATE, 1));
        note_result(futex(&word, FUTEX_REQUEUE, -1, 1L, &other));
        note_result(futex(&word, FUTEX_CMP_REQUEUE, 1, 1L, &other, 5));
        note_result(futex(&word, FUTEX_CMP_REQUEUE_PI, 2, 1L, &other));
        note_result(futex(&word, FUTEX_WAIT_REQUEUE_PI, 0, &none, &word));
        note_result(futex(&word, FUTEX_WAKE_OP, 1, 1L, &other, FUTEX_OP(7, 0, 0, 0)));
        note_result(futex(&word, FUTEX_FD));
        note_result(futex(&word, FUTEX_UNLOCK_PI));
        note_result(futex(&word, FUTEX_TRYLOCK_PI));
        note_result(word == gettid());
        note_result(futex(&word, FUTEX_LOCK_PI));
        note_result(futex(&word, FUTEX_UNLOCK_PI));
        note_result(word);
      }),
      testing::StartsWith("EAGAIN ETIMEDOUT EINVAL"));
}

TEST_F(Futexes, WakeOpComputesAsTheKernelDoes) {
  EXPECT_EQ(as_natively([&] {
              for (const unsigned operation :
                   {FUTEX_OP(FUTEX_OP_SET, 6, 0, 0), FUTEX_OP(FUTEX_OP_ADD, -2, 0, 0),
                    FUTEX_OP(FUTEX_OP_XOR, 7, 0, 0), FUTEX_OP(FUTEX_OP_ANDN, 1, 0, 0),
                    static_cast<int>(1U << 31 | FUTEX_OP(FUTEX_OP_OR, 4, 0, 0))}) {
                futex(&word, FUTEX_WAKE_OP, 1, 1L, &other, operation);
                note_result(other);
              }
            }),
            "6 4 3 2 18");
}

TEST_F(Futexes, WakeOpWakesTheSecondOnlyIfItsTestHolds) {
  const auto with = [&](int comparison) {
    return outcomes({waiter("second", other), later([&] {
                       return futex(&word, FUTEX_WAKE_OP_PRIVATE, 1, 1L, &other,
                                    FUTEX_OP(FUTEX_OP_SET, 1, comparison, -1));
                     })});
  };
  EXPECT_EQ(with(FUTEX_OP_CMP_GT), Outcomes{"1 second"});
  EXPECT_EQ(with(FUTEX_OP_CMP_LE), Outcomes{"0"});
}

TEST_F(Futexes, AWakeNeedsACommonBitAndTheSameKindOfKey) {
  const auto woken_by = [&](int operation, unsigned bits) {
    return outcomes({waiter("a", word, 1), waiter("b", word, 2),
                     later([&] { return futex(&word, operation, 1, 0L, nullptr, bits); })});
  };
  EXPECT_EQ(woken_by(FUTEX_WAKE_BITSET_PRIVATE, 2), Outcomes{"1 b"});
  EXPECT_EQ(woken_by(FUTEX_WAKE_BITSET_PRIVATE, 4), Outcomes{"0"});
  EXPECT_EQ(woken_by(FUTEX_WAKE_PRIVATE, 0), (Outcomes{"1 a", "1 b"}));
  EXPECT_EQ(woken_by(FUTEX_WAKE, 0), Outcomes{"0"});
}

TEST_F(Futexes, ARequeueMovesWaitersAndWakesNoMore) {
  EXPECT_EQ(outcomes({waiter("w", word), waiter("w", word), waiter("w", word), later([&] {
                        note_result(futex(&word, FUTEX_CMP_REQUEUE_PRIVATE, 1, 1L, &other, 0));
                        let_others_block();
                        return futex(&other, FUTEX_WAKE_PRIVATE, INT_MAX);
                      })}),
            Outcomes{"2 w 1 w"});
}

TEST_F(Futexes, AWaitMayEndSpuriouslyAndEachKindOfTimeoutIsRead) {
  const auto seconds_of = [&](int operation, const std::function<timespec()>& limit) {
    return outcomes({[&] {
      const Nanoseconds start = now();
      const timespec time = limit();
      note_result(futex(&word, operation, 0, &time, nullptr, 1));
      note_result((now() - start) / kSecond);
    }});
  };
  const auto relative = [] { return timespec{7, 0}; };
  const Outcomes seven = {"ETIMEDOUT 7"};
  EXPECT_EQ(seconds_of(FUTEX_WAIT, relative), seven);
  EXPECT_EQ(seconds_of(FUTEX_WAIT_BITSET, [] { return from_now(CLOCK_MONOTONIC, 7 * kSecond); }),
            seven);
  EXPECT_EQ(seconds_of(FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME,
                       [] { return from_now(CLOCK_REALTIME, 7 * kSecond); }),
            seven);
  liberties.spurious_wakeups = true;
  EXPECT_EQ(seconds_of(FUTEX_WAIT, relative), (Outcomes{"ETIMEDOUT 7", "0 0"}));
}

TEST_F(Futexes, ALockWithInheritanceIsHandedOver) {
  bounds.preemptions = 2;
  const Body section = [&] {
    futex(&word, FUTEX_LOCK_PI_PRIVATE);
    write_data(), sched_yield();
    note_result((word & FUTEX_TID_MASK) == gettid());
    futex(&word, FUTEX_UNLOCK_PI_PRIVATE);
  };
  finish = [&] { note_result(word); };
  EXPECT_EQ(outcomes({section, section, section}), Outcomes{"1 1 1 0"});

  const Body requeued = [&] {
    futex(&other, FUTEX_WAIT_REQUEUE_PI_PRIVATE, 0, 0L, &word);
    write_data();
    note_result(futex(&word, FUTEX_UNLOCK_PI_PRIVATE));
  };
  bounds.preemptions = 0;
  EXPECT_EQ(outcomes({requeued, requeued, later([&] {
                        return futex(&other, FUTEX_CMP_REQUEUE_PI_PRIVATE, 1, 1L, &word, 0);
                      })}),
            Outcomes{"2 0 0 0"});
}

TEST_F(Futexes, AWaitForSeveralSaysWhichWasWoken) {
  constexpr long kWaitv = 449;
  constexpr std::uint64_t kFlags = 2 | FUTEX_PRIVATE_FLAG;
  const std::array<std::uint64_t, 6> both = {0, reinterpret_cast<std::uintptr_t>(&word),  kFlags,
                                             0, reinterpret_cast<std::uintptr_t>(&other), kFlags};
  const Body wait = [&] { note_result(syscall(kWaitv, both.data(), 2, 0, nullptr, 0)); };
  EXPECT_EQ(outcomes({wait, later([&] { return futex(&word, FUTEX_WAKE_PRIVATE, 1); })}),
            Outcomes{"1 0"});
  EXPECT_EQ(outcomes({wait, later([&] { return futex(&other, FUTEX_WAKE_PRIVATE, 1); })}),
            Outcomes{"1 1"});
}

class RemoteFences : public Primitives {
 protected:
  // Whether both sides of store buffering can miss the other's store, if only one calls `barrier`.
  bool can_both_miss(const Body& barrier) {
    using detail::AtomicOperation;
    std::array<int, 2> words{};
    const auto side = [&](int own, const Body& between) {
      update_atomically(&words[own], AtomicOperation::Store, 1, Order::Relaxed, nullptr);
      between();
      note_result(
          update_atomically(&words[1 - own], AtomicOperation::Load, 0, Order::Relaxed, nullptr));
    };
    conditions.weak_memory = true;
    before = [&] { words = {}; };
    return outcomes({[&] { side(0, [] {}); }, [&] { side(1, barrier); }}).contains("0 0");
  }
};

TEST_F(RemoteFences, MembarrierDoesNothingUntilItIsRegistered) {
  const auto membarrier = [](int command, int flags = 0) {
    return syscall(SYS_membarrier, command, flags, 0);
  };
  EXPECT_THAT(as_natively([&] {
                note_result(membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED));
                note_result(membarrier(MEMBARRIER_CMD_GLOBAL, 1));
                note_result(membarrier(MEMBARRIER_CMD_QUERY));
              }),
              testing::StartsWith("EPERM EINVAL"));
  EXPECT_TRUE(can_both_miss([&] { membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED); }));
  EXPECT_TRUE(can_both_miss([&] { membarrier(MEMBARRIER_CMD_GLOBAL_EXPEDITED); }));
  ASSERT_EQ(membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED), 0);
  EXPECT_FALSE(can_both_miss([&] { membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED); }));
}

TEST_F(RemoteFences, OnlyAChangeThatTakesSomethingAwayIsOne) {
  const auto map = [] {
    return mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  };
  void* page = map();
  EXPECT_TRUE(can_both_miss([&] { mprotect(page, 1, PROT_READ | PROT_WRITE); }));
  EXPECT_TRUE(can_both_miss([&] { madvise(page, 1, MADV_WILLNEED); }));
  EXPECT_FALSE(can_both_miss([&] { mprotect(page, 1, PROT_NONE); }));
  EXPECT_FALSE(can_both_miss([&] { madvise(page, 1, MADV_DONTNEED); }));
  EXPECT_FALSE(can_both_miss([&] { munmap(map(), 1); }));

  before = [&] { page = map(); };
  EXPECT_EQ(
      outcomes({[&] { refrace_read(page, 1); }, [&] { let_others_block(), munmap(page, 1); }}),
      Outcomes{"race"});
}

TEST_F(RemoteFences, GivingPagesBackExcusesNoRace) {
  const auto map = [] { return mmap(nullptr, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); };
  EXPECT_EQ(
      outcomes({[&] { write_data(); }, [&] { let_others_block(), munmap(map(), 1), read_data(); }}),
      Outcomes{"race"});
}

TEST_F(RemoteFences, PagesThatMoveLeaveNoAccessesBehind) {
  constexpr std::size_t kPage = 4096;
  char* pages = nullptr;
  before = [&] {
    pages =
        static_cast<char*>(mmap(nullptr, 3 * kPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  };
  const auto move_second_to = [&](char* to) {
    mremap(pages + kPage, kPage, kPage, MREMAP_MAYMOVE | MREMAP_FIXED, to);
  };
  EXPECT_EQ(outcomes({[&] { refrace_read(pages + kPage, 1); },
                      [&] { let_others_block(), move_second_to(pages); }}),
            Outcomes{"race"});
  EXPECT_EQ(outcomes({[&] { refrace_read(pages + kPage, 1), move_second_to(pages); },
                      [&] { let_others_block(), refrace_write(pages + kPage, 1); }}),
            Outcomes{""});
}

}  // namespace
}  // namespace refrace::test
