// Clocks, sleeps and randomness.
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <threads.h>

#include <fstream>
#include <limits>

#include "fixture.hpp"

namespace refrace::test {
namespace {

using Time = Primitives;

TEST_F(Time, EveryWayToSleepTakesItsTimeOnEveryClock) {
  static constexpr timespec kLong{1000, 0};
  const int epoll = epoll_create1(0);
  const std::vector<Body> sleeps = {
      [] { sleep(1000); },
      [] { usleep(1'000'000'000); },
      [] { nanosleep(&kLong, nullptr); },
      [] { thrd_sleep(&kLong, nullptr); },
      [] { syscall(SYS_nanosleep, &kLong, nullptr); },
      [] { clock_nanosleep(CLOCK_BOOTTIME, 0, &kLong, nullptr); },
      [] {
        const timespec until = from_now(CLOCK_REALTIME, 1000 * kSecond);
        clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, nullptr);
      },
      [] { poll(nullptr, 0, 1'000'000); },
      [] { ppoll(nullptr, 0, &kLong, nullptr); },
      [] { pselect(0, nullptr, nullptr, nullptr, &kLong, nullptr); },
      [] {
        timeval limit{999, 1'000'000};
        select(0, nullptr, nullptr, nullptr, &limit);
        sleep(limit.tv_sec);
      },
      [&] {
        epoll_event event{};
        epoll_wait(epoll, &event, 1, 1'000'000);
      },
      [] {
        const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
        const itimerspec every{{100, 0}, {100, 0}};
        timerfd_settime(timer, 0, &every, nullptr);
        sleep(250);
        for (std::uint64_t total = 0, count = 0; total < 10; total += count) {
          if (read(timer, &count, sizeof count) < 0) break;
        }
        close(timer);
      }};
  const auto readings = [] {
    timeval day{};
    timespec c11{}, raw{};
    gettimeofday(&day, nullptr), timespec_get(&c11, TIME_UTC);
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC_COARSE, &raw);
    return std::vector<long>{day.tv_sec, c11.tv_sec,      time(nullptr),
                             raw.tv_sec, now() / kSecond, clock() / CLOCKS_PER_SEC};
  };
  for (const Body& sleep : sleeps) {
    EXPECT_EQ(outcomes({[&] {
                const std::vector<long> start = readings();
                sleep();
                const std::vector<long> end = readings();
                for (std::size_t i = 0; i + 1 < end.size(); ++i) note_result(end[i] - start[i]);
                note(end.back() - start.back() <= 1 ? "idle" : "busy");
              }}),
              Outcomes{"1000 1000 1000 1000 1000 idle"})
        << &sleep - sleeps.data();
  }
  close(epoll);
}

TEST_F(Time, MistakesFailAsInTheKernel) {
  EXPECT_THAT(as_natively([&] {
                timespec time{0, kSecond};
                note_result(nanosleep(&time, nullptr));
                note_result(ppoll(nullptr, 0, &time, nullptr));
                time = {-1, 0};
                note_result(thrd_sleep(&time, nullptr));
                note_error(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr));
                time = {};
                note_error(clock_nanosleep(CLOCK_THREAD_CPUTIME_ID, 0, &time, nullptr));
                note_error(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &time, nullptr));
                note_error(clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, nullptr));
                note_result(clock_gettime(99, &time));
                note_result(timespec_get(&time, 99));
              }),
              testing::StartsWith("EINVAL EINVAL -2"));
}

TEST_F(Time, AHugeDeadlineIsNone) {
  static constexpr timespec kHuge{std::numeric_limits<time_t>::max(), kSecond - 1};
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  liberties.early_timeouts = true;
  EXPECT_EQ(outcomes({[&] { note_result(sem_timedwait(&semaphore, &kHuge)); },
                      [&] { sleep(1'000'000), sem_post(&semaphore); }}),
            Outcomes{"0"});
  EXPECT_DEATH(outcomes({[] { nanosleep(&kHuge, nullptr); }}), "deadlock");
}

TEST_F(Time, ASleepEndsBeforeOthersHaveMovedOnlyAsAnEarlyTimeout) {
  const std::vector<Body> threads = {[&] { usleep(10), note("sleeper"); },
                                     [&] { sched_yield(), note("other"); }};
  EXPECT_EQ(outcomes(threads), Outcomes{"other sleeper"});
  liberties.early_timeouts = true;
  EXPECT_EQ(outcomes(threads), (Outcomes{"other sleeper", "sleeper other"}));
}

TEST_F(Time, AThreadThatIsSetAsideKeepsTheSameTime) {
  EXPECT_EQ(outcomes({[&] {
              const Nanoseconds start = now();
              {
                const Unscheduled unscheduled;
                sem_t semaphore;
                sem_init(&semaphore, 0, 0);
                const timespec until = from_now(CLOCK_MONOTONIC, kHour);
                note_result(sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until));
              }
              note_result((now() - start) / kSecond);
            }}),
            Outcomes{"ETIMEDOUT 3600"});
}

using Randomness = Primitives;

TEST_F(Randomness, EachSourceFollowsTheSeed) {
  const auto filled = [](const std::function<void(long*)>& fill) {
    return [=] {
      long value = 0;
      fill(&value);
      return value;
    };
  };
  const std::vector<std::function<long()>> sources = {
      rand,
      random,
      lrand48,
      arc4random,
      filled([](long* value) { EXPECT_EQ(getrandom(value, 4, 0), 4); }),
      filled([](long* value) { EXPECT_EQ(getentropy(value, 4), 0); }),
      filled([](long* value) {
        FILE* device = std::fopen("/dev/urandom", "r");
        EXPECT_EQ(std::fread(value, 4, 1, device), 1U);
        std::fclose(device);
      }),
      filled([](long* value) {
        std::ifstream("/dev/urandom").read(reinterpret_cast<char*>(value), 4);
      })};
  for (const auto& source : sources) {
    const auto drawn = [&](std::uint32_t seed) {
      conditions.layout = seed;
      return outcomes({[&] { note_result(source()), note_result(source()); }});
    };
    EXPECT_EQ(drawn(1), drawn(1)) << &source - sources.data();
    EXPECT_NE(drawn(1), drawn(2)) << &source - sources.data();
  }
}

TEST_F(Randomness, TheTargetsOwnSeedMeansWhatItAlwaysDoes) {
  EXPECT_THAT(as_natively([&] {
                srand(1), srand48(1);
                note_result(rand()), note_result(lrand48());
              }),
              testing::StartsWith("1804289383 "));
}

}  // namespace
}  // namespace refrace::test
