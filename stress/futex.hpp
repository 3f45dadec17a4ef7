// Waiting that TSan cannot see. It intercepts mutexes, semaphores and condition variables even in
// uninstrumented code, and a barrier made of those would order the accesses that should race.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <climits>
#include <cstdint>
#include <ctime>

namespace refrace {

// Opens once a set number of threads have passed.
class Latch {
 public:
  // Relaxed: whatever starts the threads publishes it.
  void reset(std::uint32_t count) { left_.store(count, std::memory_order_relaxed); }

  void count_down() {
    // Release: pairs with the acquire in wait_for(), and publishes the engine's state.
    if (left_.fetch_sub(1, std::memory_order_release) == 1) futex(FUTEX_WAKE_PRIVATE, INT_MAX);
  }

  // Acquire: pairs with the release in count_down().
  bool is_open() const { return left_.load(std::memory_order_acquire) == 0; }

  // May return false before the time is up.
  bool wait_for(std::chrono::nanoseconds time) {
    constexpr std::int64_t kPerSecond = 1'000'000'000;
    const timespec timeout{time.count() / kPerSecond, time.count() % kPerSecond};
    // Relaxed: is_open() reads it again.
    if (const std::uint32_t left = left_.load(std::memory_order_relaxed); left != 0) {
      futex(FUTEX_WAIT_PRIVATE, left, &timeout);
    }
    return is_open();
  }

  void wait() {
    while (!wait_for(std::chrono::hours(1))) {
    }
  }

 private:
  // We are in the middle of the target's code, which may be about to read errno.
  void futex(int operation, std::uint32_t value, const timespec* timeout = nullptr) {
    const int saved = errno;
    syscall(SYS_futex, &left_, operation, value, timeout, nullptr, 0);
    errno = saved;
  }

  std::atomic<std::uint32_t> left_ = 1;
};

inline void sleep_for(std::chrono::nanoseconds time) { Latch().wait_for(time); }

[[noreturn]] inline void sleep_forever() {
  for (;;) Latch().wait();
}

}  // namespace refrace
