// Mutexes, read-write locks and spin locks.
#include <pthread.h>
#include <threads.h>

#include "fixture.hpp"

namespace refrace::test {
namespace {

constexpr timespec kBadNanoseconds{0, kSecond};
constexpr timespec kBeforeTheEpoch{-1, 0};

class Mutexes : public Primitives {
 protected:
  Mutexes() {
    before = [&] { make(); };
  }

  void make() {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setrobust(&attributes, robustness);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    pthread_mutex_init(&mutex, &attributes);
  }
  void lock() { note_error(pthread_mutex_lock(&mutex)); }
  void unlock() { note_error(pthread_mutex_unlock(&mutex)); }

  int type = PTHREAD_MUTEX_NORMAL;
  int robustness = PTHREAD_MUTEX_STALLED;
  int protocol = PTHREAD_PRIO_NONE;
  pthread_mutex_t mutex{};
};

TEST_F(Mutexes, EachKindAnswersItsOwnerAsGlibcDoes) {
  for (const int each_type : {PTHREAD_MUTEX_ERRORCHECK, PTHREAD_MUTEX_RECURSIVE}) {
    for (const int each_robustness : {PTHREAD_MUTEX_STALLED, PTHREAD_MUTEX_ROBUST}) {
      for (const int each_protocol : {PTHREAD_PRIO_NONE, PTHREAD_PRIO_INHERIT}) {
        type = each_type, robustness = each_robustness, protocol = each_protocol;
        EXPECT_THAT(
            as_natively([&] {
              unlock(), lock(), lock();
              note_error(pthread_mutex_trylock(&mutex));
              note_error(pthread_mutex_timedlock(&mutex, &kBadNanoseconds));
              for (int i = 0; i < 5; ++i) unlock();
            }),
            testing::StartsWith(type == PTHREAD_MUTEX_RECURSIVE ? "EPERM 0 0" : "EPERM 0 EDEADLK"));
      }
    }
  }
}

TEST_F(Mutexes, APriorityCeilingAndAFullCountFailAsInGlibc) {
  protocol = PTHREAD_PRIO_PROTECT;
  type = PTHREAD_MUTEX_ERRORCHECK;
  // glibc remembers a priority that it was refused, so its first answer is unlike the rest.
  const Body twice = [&] {
    if (pthread_mutex_lock(&mutex) == 0) pthread_mutex_unlock(&mutex);
    unlock();
  };
  EXPECT_EQ(as_natively(twice), "EPERM");

  protocol = PTHREAD_PRIO_NONE;
  type = PTHREAD_MUTEX_RECURSIVE;
  EXPECT_EQ(as_natively([&] {
              lock();
              mutex.__data.__count = UINT_MAX;
              lock();
              mutex.__data.__count = 1;
              unlock();
            }),
            "0 EAGAIN 0");
}

TEST_F(Mutexes, ADeadlineIsJudgedOnlyIfItIsNeeded) {
  EXPECT_EQ(as_natively([&] {
              note_error(pthread_mutex_clocklock(&mutex, CLOCK_BOOTTIME, &kBeforeTheEpoch));
              note_error(pthread_mutex_timedlock(&mutex, &kBadNanoseconds));
              note_error(pthread_mutex_timedlock(&mutex, &kBadNanoseconds));
              note_error(pthread_mutex_timedlock(&mutex, &kBeforeTheEpoch));
              unlock();
            }),
            "EINVAL 0 EINVAL ETIMEDOUT 0");
}

TEST_F(Mutexes, ATimedLockRunsOutOnlyIfTheHolderTakesLonger) {
  const auto against_a_hold_of = [&](unsigned seconds) {
    return outcomes({[&] {
                       pthread_mutex_lock(&mutex);
                       sleep(seconds);
                       pthread_mutex_unlock(&mutex);
                     },
                     [&] {
                       let_others_block();
                       const timespec until = from_now(CLOCK_MONOTONIC, 5 * kSecond);
                       const int error = pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &until);
                       note_error(error);
                       if (error == 0) pthread_mutex_unlock(&mutex);
                     }});
  };
  EXPECT_EQ(against_a_hold_of(4), Outcomes{"0"});
  EXPECT_EQ(against_a_hold_of(6), Outcomes{"ETIMEDOUT"});
}

TEST_F(Mutexes, AFailedUnlockReleasesNothing) {
  type = PTHREAD_MUTEX_ERRORCHECK;
  const Body later = [&] { let_others_block(), lock(), read_data(), unlock(); };
  EXPECT_EQ(outcomes({[&] { write_data(), unlock(); }, later}), Outcomes{"EPERM 0 0 race"});
  EXPECT_EQ(outcomes({[&] { write_data(), lock(), unlock(); }, later}), Outcomes{"0 0 0 0"});
}

TEST_F(Mutexes, ARobustOneOutlivesItsOwner) {
  robustness = PTHREAD_MUTEX_ROBUST;
  type = PTHREAD_MUTEX_RECURSIVE;
  bounds.preemptions = 1;
  const Body dies = [&] {
    pthread_mutex_lock(&mutex), pthread_mutex_lock(&mutex);
    sleep(1), write_data();
  };
  const auto heir = [&](bool repairs) {
    let_others_block(), lock(), read_data();
    if (repairs) pthread_mutex_consistent(&mutex);
    unlock(), lock(), unlock(), lock(), unlock();
  };
  for (const bool real_threads : {false, true}) {
    for (const int each_protocol : {PTHREAD_PRIO_NONE, PTHREAD_PRIO_INHERIT}) {
      conditions.real_threads = real_threads, protocol = each_protocol;
      EXPECT_EQ(outcomes({dies, [&] { heir(true); }}), Outcomes{"EOWNERDEAD 0 0 0 0 0"});
      EXPECT_EQ(outcomes({dies, [&] { heir(false); }}),
                Outcomes{"EOWNERDEAD 0 ENOTRECOVERABLE EPERM ENOTRECOVERABLE EPERM"});
    }
  }
}

TEST_F(Mutexes, UndefinedUsesAreFindings) {
  EXPECT_DEATH(outcomes({[&] { unlock(); }}), "unlocks a mutex that it does not hold");
  EXPECT_DEATH(outcomes({[&] { lock(); }, [&] { let_others_block(), unlock(); }}), "does not hold");
  EXPECT_DEATH(outcomes({[&] { lock(), pthread_mutex_destroy(&mutex); }}), "while it is locked");
  EXPECT_DEATH(outcomes({[&] { lock(), lock(); }}), "deadlock");
}

TEST_F(Mutexes, DestroyingOneRacesWithAnUnorderedUse) {
  EXPECT_EQ(outcomes({[&] { lock(), unlock(); },
                      [&] { let_others_block(), pthread_mutex_destroy(&mutex); }}),
            Outcomes{"0 0 race"});
}

TEST_F(Mutexes, ThoseOfC11MapTheirResults) {
  mtx_t c11;
  EXPECT_EQ(as_natively([&] {
              mtx_init(&c11, mtx_timed);
              for (const int result : {mtx_lock(&c11), mtx_trylock(&c11),
                                       mtx_timedlock(&c11, &kBeforeTheEpoch), mtx_unlock(&c11)}) {
                note_result(result);
              }
              mtx_destroy(&c11);
            }),
            "0 1 4 0");
}

class OtherLocks : public Primitives {
 protected:
  OtherLocks() {
    before = [&] {
      pthread_rwlockattr_t attributes;
      pthread_rwlockattr_init(&attributes);
      pthread_rwlockattr_setkind_np(&attributes, preference);
      pthread_rwlock_init(&table, &attributes);
      pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    };
  }

  void reading(const Body& body) {
    pthread_rwlock_rdlock(&table), body(), pthread_rwlock_unlock(&table);
  }
  void writing(const Body& body) {
    pthread_rwlock_wrlock(&table), body(), pthread_rwlock_unlock(&table);
  }

  const Body writes = [&] { write_data(); };
  int preference = PTHREAD_RWLOCK_PREFER_READER_NP;
  pthread_rwlock_t table{};
  pthread_spinlock_t spin{};
};

TEST_F(OtherLocks, AWriterIsToldOfItsOwnHold) {
  EXPECT_EQ(as_natively([&] {
              note_error(pthread_rwlock_timedrdlock(&table, &kBadNanoseconds));
              writing([&] {
                note_error(pthread_rwlock_wrlock(&table));
                note_error(pthread_rwlock_rdlock(&table));
                note_error(pthread_rwlock_tryrdlock(&table));
                note_error(pthread_rwlock_timedwrlock(&table, &kBeforeTheEpoch));
                note_error(pthread_rwlock_clockrdlock(&table, CLOCK_TAI, &kBeforeTheEpoch));
              });
              reading([&] { note_error(pthread_rwlock_timedwrlock(&table, &kBeforeTheEpoch)); });
            }),
            "EINVAL EDEADLK EDEADLK EBUSY EDEADLK EINVAL ETIMEDOUT");
}

TEST_F(OtherLocks, ReadersDoNotOrderEachOther) {
  const Body reader = [&] { reading(writes); };
  EXPECT_EQ(outcomes({reader, reader}), Outcomes{"race"});
  EXPECT_EQ(outcomes({reader, [&] { writing(writes); }}), Outcomes{""});
}

TEST_F(OtherLocks, AWaitingWriterHoldsReadersBackOnlyIfItIsPreferred) {
  const auto second_read = [&] {
    return outcomes({[&] {
                       reading([&] {
                         for (const unsigned seconds : {1, 10}) {
                           sleep(seconds);
                           const int error = pthread_rwlock_tryrdlock(&table);
                           note_error(error);
                           if (error == 0) pthread_rwlock_unlock(&table);
                         }
                       });
                     },
                     [&] {
                       let_others_block();
                       const timespec until = from_now(CLOCK_REALTIME, 5 * kSecond);
                       note_error(pthread_rwlock_timedwrlock(&table, &until));
                     }});
  };
  EXPECT_EQ(second_read(), Outcomes{"0 ETIMEDOUT 0"});
  preference = PTHREAD_RWLOCK_PREFER_WRITER_NP;
  EXPECT_EQ(second_read(), Outcomes{"0 ETIMEDOUT 0"});
  preference = PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
  EXPECT_EQ(second_read(), Outcomes{"EBUSY ETIMEDOUT 0"});
}

TEST_F(OtherLocks, UndefinedUsesAreFindings) {
  const auto after = [&](const Body& first, const Body& second) {
    outcomes({first, [&] { let_others_block(), second(); }});
  };
  const Body read = [&] { pthread_rwlock_rdlock(&table); };
  const Body take_spin = [&] { pthread_spin_lock(&spin); };
  EXPECT_DEATH(after(read, [&] { pthread_rwlock_unlock(&table); }), "does not hold");
  EXPECT_DEATH(after(read, [&] { pthread_rwlock_destroy(&table); }), "while it is locked");
  EXPECT_DEATH(after(take_spin, [&] { pthread_spin_unlock(&spin); }), "does not hold");
  EXPECT_DEATH(after(take_spin, [&] { pthread_spin_destroy(&spin); }), "while it is locked");
}

TEST_F(OtherLocks, AHoldLastsFromOutsideTheSchedulerAndFromAnEarlierExecution) {
  if (!fibers_available()) GTEST_SKIP();
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  const Body take = [&] {
    pthread_mutex_lock(&mutex), pthread_rwlock_rdlock(&table), pthread_spin_lock(&spin);
  };
  const Body give = [&] {
    note_error(pthread_mutex_unlock(&mutex) | pthread_rwlock_unlock(&table) |
               pthread_spin_unlock(&spin));
  };
  const Body take_unscheduled = [&] {
    const Unscheduled unscheduled;
    take();
  };
  EXPECT_EQ(outcomes({[&] { take_unscheduled(), give(); }}), Outcomes{"0"});
  outcomes({take});
  before = [] {};
  EXPECT_EQ(outcomes({give}), Outcomes{"0"});
}

}  // namespace
}  // namespace refrace::test
