// Signals from one thread to another.
#include <poll.h>
#include <semaphore.h>
#include <sys/syscall.h>

#include <csetjmp>
#include <csignal>

#include "fixture.hpp"

namespace refrace::test {
namespace {

class Signals : public Primitives {
 protected:
  Signals() {
    handler = [&] { note(pthread_self() == receiver ? "handled" : "elsewhere"); };
    install(0);
    sigemptyset(&just_that);
    sigaddset(&just_that, SIGUSR1);
    before = [&] { sem_init(&semaphore, 0, 0); };
  }

  static void install(int flags, int signal = SIGUSR1) {
    struct sigaction action{};
    action.sa_flags = flags | SA_SIGINFO;
    action.sa_sigaction = [](int, siginfo_t* given, void*) { info = *given, handler(); };
    sigaction(signal, &action, nullptr);
  }

  Body receiving(const Body& body) {
    return [=, this] { receiver = pthread_self(), body(); };
  }
  const Body send = [&] { pthread_kill(receiver, SIGUSR1); };
  const Body send_later = [&] { let_others_block(), send(); };

  static inline Body handler;
  static inline siginfo_t info;
  pthread_t receiver = 0;
  sigset_t just_that{};
  sem_t semaphore{};
};

TEST_F(Signals, AJumpOutOfAHandlerUnblocksItsSignal) {
  static sigjmp_buf outside;
  handler = [] { siglongjmp(outside, 1); };
  const auto jump = [&] {
    if (sigsetjmp(outside, 1) != 0) return note("jumped");
    pthread_kill(pthread_self(), SIGUSR1);
  };
  EXPECT_EQ(outcomes({[&] { jump(), jump(); }}), Outcomes{"jumped jumped"});
}

TEST_F(Signals, AHandlerRunsOnItsThreadAfterWhatTheSenderDidBefore) {
  bool handled = false;
  before = [&] { handled = false, receiver = 0; };
  handler = [&] {
    read_data(), handled = true, note(pthread_self() == receiver ? "own" : "other");
  };
  const Body spin = receiving([&] {
    while (!handled) sched_yield();
  });
  const Body await_receiver = [&] {
    while (receiver == 0) sched_yield();
  };
  for (const bool real_threads : {false, true}) {
    conditions.real_threads = real_threads;
    bounds.preemptions = 1;
    EXPECT_EQ(outcomes({spin, [&] { await_receiver(), write_data(), send(); }}), Outcomes{"own"});
    EXPECT_EQ(outcomes({spin, [&] { await_receiver(), send(), write_data(); }}),
              Outcomes{"own race"});
  }
}

TEST_F(Signals, AWaitFailsOrGoesOnAsSpecified) {
  const Body send_then_post = [&] { send_later(), let_others_block(), sem_post(&semaphore); };
  const auto of = [&](const std::function<long()>& wait) {
    return outcomes({receiving([&] { note_result(wait()); }), send_then_post});
  };
  const auto untimed = [&] { return sem_wait(&semaphore); };
  EXPECT_EQ(of(untimed), Outcomes{"handled EINTR"});
  install(SA_RESTART);
  EXPECT_EQ(of(untimed), Outcomes{"handled 0"});
  EXPECT_EQ(of([] { return poll(nullptr, 0, -1); }), Outcomes{"handled EINTR"});
  EXPECT_EQ(of(pause), Outcomes{"handled EINTR"});
  EXPECT_EQ(of([] { return sleep(100); }), Outcomes{"handled 99"});

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  install(0);
  EXPECT_EQ(outcomes({receiving([&] {
                        let_others_block();
                        note_error(pthread_mutex_lock(&mutex));
                        pthread_mutex_unlock(&mutex);
                      }),
                      [&] {
                        pthread_mutex_lock(&mutex);
                        sleep(1), send(), sleep(1), note("unlock");
                        pthread_mutex_unlock(&mutex);
                      }}),
            Outcomes{"handled unlock 0"});
}

TEST_F(Signals, AMaskIsTheThreadsOwn) {
  const auto masked = [&](const Body& body) {
    return receiving([=, this] {
      pthread_sigmask(SIG_BLOCK, &just_that, nullptr);
      body();
      note("unblock"), pthread_sigmask(SIG_UNBLOCK, &just_that, nullptr);
    });
  };
  EXPECT_EQ(outcomes({masked([] { sleep(1); }), [&] { send_later(), send(), raise(SIGUSR1); }}),
            Outcomes{"elsewhere unblock handled"});
  sigset_t none;
  sigemptyset(&none);
  EXPECT_EQ(outcomes({masked([&] { note_result(sigsuspend(&none)); }), send_later}),
            Outcomes{"handled EINTR unblock"});
  EXPECT_EQ(outcomes({masked([&] { sleep(1), note_result(ppoll(nullptr, 0, nullptr, &none)); }),
                      send_later}),
            Outcomes{"handled EINTR unblock"});
  EXPECT_EQ(outcomes({masked([&] { note_result(sigwaitinfo(&just_that, nullptr) == SIGUSR1); }),
                      send_later}),
            Outcomes{"1 unblock"});
}

TEST_F(Signals, RealTimeOnesQueueWithTheirValues) {
  install(0, SIGRTMIN);
  handler = [&] { note_result(info.si_value.sival_int); };
  EXPECT_EQ(outcomes({receiving([] {
                        for (int i = 0; i < 3; ++i) sleep(1);
                      }),
                      [&] {
                        let_others_block();
                        for (const int value : {7, 8})
                          pthread_sigqueue(receiver, SIGRTMIN, {value});
                      }}),
            Outcomes{"7 8"});
}

TEST_F(Signals, AThreadThatIsNotRunningStillTakesOne) {
  handler = [&] {
    note(pthread_self() == receiver ? "handled" : "elsewhere");
    sem_post(&semaphore);
  };
  const Body send_and_await = [&] { send_later(), sem_wait(&semaphore), note("acknowledged"); };
  const Outcomes both = {"handled acknowledged"};
  const Body nothing = [] {};

  set_up = receiving(nothing);
  EXPECT_EQ(outcomes({send_and_await, nothing}), both) << "thread 0, which awaits the others";
  EXPECT_EQ(outcomes({send}), Outcomes{"handled"}) << "with a sender that does not wait";
  set_up = nothing;
  if (!fibers_available()) return;
  EXPECT_EQ(outcomes({send_and_await, receiving(nothing)}), both) << "a fiber that has ended";
  set_up = send_and_await;
  EXPECT_EQ(outcomes({nothing, nothing}), both) << "one that has not started";
  set_up = nothing;
  EXPECT_EQ(outcomes({send_and_await}), both) << "one that is not in the program";
  conditions.real_threads = true;
  EXPECT_EQ(outcomes({send_and_await, nothing}), both) << "the same, from a real thread";
}

TEST_F(Signals, ATrappedHandlerIsADeadlockAndNoHandlerIsDeath) {
  handler = [&] { sem_wait(&semaphore); };
  EXPECT_DEATH(outcomes({receiving(pause), send_later}), "deadlock");
  EXPECT_EXIT(outcomes({[] { syscall(SYS_tgkill, getpid(), gettid(), SIGUSR2); }}),
              testing::KilledBySignal(SIGUSR2), "");
}

}  // namespace
}  // namespace refrace::test
