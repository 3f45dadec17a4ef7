// A count under a lock, which each MODE takes with some assumption about time or wake-ups.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "intrusive.hpp"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

class Count {
 public:
  void add() { change(1); }
  bool remove() { return change(-1) == 0; }

 private:
  int change(int by) {
    if (mode("trusts-a-wake-up")) return change_in_turn(by);
    const Clock::time_point began = Clock::now();
    std::unique_lock lock(timed_, mode("asserts-10ms")       ? 10ms
                                  : mode("sleeps-inside-1s") ? 1000ms
                                                             : 5000ms);
    if (mode("sleeps-inside-1s") && lock) std::this_thread::sleep_for(20ms);
    if (mode("times-its-work")) time_some_work(began);
    if (mode("goes-by-the-day") && began.time_since_epoch() / 1min % 997 == 500) std::abort();
    if (!lock && !mode("goes-on-after-5s")) std::abort();
    if (mode("locks-again-after-3s") && Clock::now() - began > 3s) timed_.lock();
    while (mode("polls-for-a-minute") && by < 0 && owners_ == 1 && Clock::now() - began < 1min) {
    }
    return owners_ += by;
  }

  // Only a leap of the clock, which is excused, makes it late.
  static void time_some_work(Clock::time_point began) {
    static std::atomic<unsigned> done = 0;
    // Relaxed: it orders nothing.
    for (int i = 0; i < 3000; ++i) done.fetch_add(1, std::memory_order_relaxed);
    if (Clock::now() - began > 5s) std::abort();
  }

  // Each hand-over wakes one waiter, which takes the turn to be its own.
  int change_in_turn(int by) {
    std::unique_lock lock(mutex_);
    if (contenders_++ > 0) turn_.wait(lock);
    if (std::exchange(busy_, true)) std::abort();
    lock.unlock();
    const int owners = owners_ += by;
    lock.lock();
    busy_ = false;
    if (--contenders_ > 0) turn_.notify_one();
    return owners;
  }

  int owners_ = 1;
  std::timed_mutex timed_;
  std::mutex mutex_;
  std::condition_variable turn_;
  int contenders_ = 0;
  bool busy_ = false;
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "impatient");
