// Condition variables, semaphores, barriers, once calls and the locks of streams.
#include <pthread.h>
#include <semaphore.h>

#include <array>
#include <climits>
#include <cstdio>

#include "fixture.hpp"

namespace refrace::test {
namespace {

class Waits : public Primitives {
 protected:
  Waits() {
    before = [&] { sem_init(&semaphore, 0, 0); };
  }

  void wait_once(const std::string& name) {
    pthread_mutex_lock(&mutex);
    pthread_cond_wait(&condition, &mutex);
    note(name);
    pthread_mutex_unlock(&mutex);
  }

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  sem_t semaphore{};
};

TEST_F(Waits, AConditionWaitFailsAsGlibcsDoes) {
  constexpr timespec kBad{0, -1};
  constexpr timespec kPast{-5, 0};
  pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  pthread_mutex_t recursive = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  EXPECT_EQ(as_natively([&] {
              note_error(pthread_cond_wait(&condition, &checked));
              note_error(pthread_cond_timedwait(&condition, &checked, &kBad));
              note_error(pthread_cond_clockwait(&condition, &checked, CLOCK_TAI, &kPast));
              pthread_mutex_lock(&recursive), pthread_mutex_lock(&recursive);
              note_error(pthread_cond_timedwait(&condition, &recursive, &kPast));
              for (int i = 0; i < 3; ++i) note_error(pthread_mutex_unlock(&recursive));
              note_error(pthread_mutex_destroy(&checked));
              checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
            }),
            "EPERM EINVAL EINVAL ETIMEDOUT 0 0 EPERM 0");
}

TEST_F(Waits, AConditionWaitGoesByTheClockOfItsAttribute) {
  pthread_condattr_t attributes;
  pthread_condattr_init(&attributes);
  for (const clockid_t clock : {CLOCK_REALTIME, CLOCK_MONOTONIC}) {
    pthread_condattr_setclock(&attributes, clock);
    pthread_cond_init(&condition, &attributes);
    EXPECT_EQ(outcomes({[&] {
                const Nanoseconds start = now();
                const timespec until = from_now(clock, 90 * kSecond);
                pthread_mutex_lock(&mutex);
                note_error(pthread_cond_timedwait(&condition, &mutex, &until));
                pthread_mutex_unlock(&mutex);
                note_result((now() - start) / kSecond);
              }}),
              Outcomes{"ETIMEDOUT 90"});
  }
}

TEST_F(Waits, AConditionWaitTellsOfADeadOwner) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
  before = [&] { pthread_mutex_init(&mutex, &attributes); };
  EXPECT_EQ(outcomes({[&] {
                        pthread_mutex_lock(&mutex);
                        note_error(pthread_cond_wait(&condition, &mutex));
                        note_error(pthread_mutex_unlock(&mutex));
                      },
                      [&] {
                        let_others_block();
                        pthread_mutex_lock(&mutex), pthread_cond_signal(&condition);
                      }}),
            Outcomes{"EOWNERDEAD 0"});
}

TEST_F(Waits, ASignalWakesAnyWaiterAndAWaitMayEndWithNone) {
  bounds.preemptions = 0;
  const Body signal_twice = [&] {
    for (int i = 0; i < 2; ++i) sleep(1), note("signal"), pthread_cond_signal(&condition);
  };
  const Body first = [&] { wait_once("first"); };
  EXPECT_EQ(outcomes({first, [&] { let_others_block(), wait_once("second"); }, signal_twice}),
            (Outcomes{"signal first signal second", "signal second signal first"}));
  EXPECT_EQ(outcomes({first, signal_twice}), Outcomes{"signal first signal"});
  liberties.spurious_wakeups = true;
  EXPECT_EQ(outcomes({first, signal_twice}),
            (Outcomes{"signal first signal", "first signal signal"}));
}

TEST_F(Waits, AConditionMayBeDestroyedOnceItsWaitersAreNotified) {
  before = [&] { pthread_cond_init(&condition, nullptr); };
  const auto destroy = [&](bool notifies) {
    return outcomes({[&] { wait_once("woken"); },
                     [&] {
                       let_others_block(), pthread_mutex_lock(&mutex);
                       if (notifies) pthread_cond_broadcast(&condition);
                       pthread_cond_destroy(&condition), pthread_mutex_unlock(&mutex);
                     }});
  };
  EXPECT_EQ(destroy(true), Outcomes{"woken"});
  EXPECT_DEATH(destroy(false), "destroyed while a thread waits on it");
}

TEST_F(Waits, UndefinedUsesAreFindings) {
  const auto while_waiting = [&](const Body& wait, const Body& destroy) {
    outcomes({wait, [&] { let_others_block(), destroy(); }});
  };
  EXPECT_DEATH(outcomes({[&] { pthread_cond_wait(&condition, &mutex); }}), "without holding");
  EXPECT_DEATH(while_waiting([&] { wait_once(""); }, [&] { pthread_mutex_destroy(&mutex); }),
               "a condition wait is using it");
  EXPECT_DEATH(while_waiting([&] { sem_wait(&semaphore); }, [&] { sem_destroy(&semaphore); }),
               "semaphore is destroyed");
}

TEST_F(Waits, ASemaphoreFailsAsGlibcsDoes) {
  constexpr timespec kBad{0, kSecond};
  constexpr timespec kPast{};
  EXPECT_EQ(as_natively([&] {
              note_result(sem_trywait(&semaphore));
              note_result(sem_timedwait(&semaphore, &kPast));
              sem_init(&semaphore, 0, SEM_VALUE_MAX);
              note_result(sem_post(&semaphore));
              note_result(sem_timedwait(&semaphore, &kBad));
              note_result(sem_clockwait(&semaphore, CLOCK_TAI, &kPast));
              note_result(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &kPast));
            }),
            "EAGAIN ETIMEDOUT EOVERFLOW EINVAL EINVAL 0");
}

TEST_F(Waits, APostOrdersOnlyWhatCameBeforeIt) {
  const Body waiter = [&] { sem_wait(&semaphore), read_data(); };
  EXPECT_EQ(outcomes({[&] { write_data(), sem_post(&semaphore); }, waiter}), Outcomes{""});
  EXPECT_EQ(outcomes({[&] { sem_post(&semaphore), write_data(); }, waiter}), Outcomes{"race"});
}

TEST_F(Waits, ABarrierOrdersItsRoundsAndNothingWithinOne) {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  const Body pass = [&] {
    if (pthread_barrier_wait(&barrier) != 0) note("serial");
  };
  const Body reads_between = [&] { pass(), read_data(), pass(); };
  EXPECT_EQ(outcomes({[&] { write_data(), pass(), pass(), write_data(); }, reads_between}),
            Outcomes{"serial serial"});
  EXPECT_EQ(outcomes({[&] { pass(), write_data(), pass(); }, reads_between}),
            Outcomes{"serial serial race"});
  EXPECT_DEATH(outcomes({pass}), "deadlock");
  EXPECT_DEATH(outcomes({pass, [&] { let_others_block(), pthread_barrier_destroy(&barrier); }}),
               "barrier is destroyed");
}

TEST_F(Waits, OnlyTheInitialiserOfAOnceReleasesAndOneThatThrowsIsRunAgain) {
  static Body initialise;
  pthread_once_t once;
  int attempts = 0;
  before = [&] { once = PTHREAD_ONCE_INIT, attempts = 0; };
  const Body call = [&] {
    try {
      pthread_once(&once, [] { initialise(); });
    } catch (int) {
      note("threw");
    }
  };
  initialise = [&] {
    write_data(), sched_yield();
    if (++attempts == 1) throw 1;
    note("done");
  };
  EXPECT_EQ(outcomes({call, call, call}), (Outcomes{"threw done", "done threw"}));

  initialise = [] { sleep(1); };
  EXPECT_EQ(outcomes({call, [&] { let_others_block(), write_data(), call(); },
                      [&] { sleep(2), call(), read_data(); }}),
            Outcomes{"race"});
}

TEST_F(Waits, ACallOnAStreamWaitsForTheThreadThatLockedIt) {
  std::array<char, 16> text{};
  FILE* stream = nullptr;
  before = [&] { stream = fmemopen(text.data(), text.size(), "w"); };
  finish = [&] { std::fclose(stream), note(text.data()); };
  const Body whole = [&] {
    flockfile(stream);
    std::fputc('(', stream), sched_yield(), write_data(), std::fputs(")", stream);
    funlockfile(stream);
  };
  for (const bool real_threads : {false, true}) {
    conditions.real_threads = real_threads;
    EXPECT_EQ(outcomes({whole, [&] { std::fprintf(stream, "%d", 7); }}), (Outcomes{"()7", "7()"}));
  }
  conditions.real_threads = false;
  EXPECT_EQ(outcomes({whole, whole}), Outcomes{"()()"});
  const Body prints = [&] { write_data(), std::fputc('x', stream), write_data(); };
  EXPECT_EQ(outcomes({prints, prints}), Outcomes{"xx race"});
}

}  // namespace
}  // namespace refrace::test
