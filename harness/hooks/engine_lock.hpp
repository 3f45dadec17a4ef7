// A lock for the engine's own data on free-running threads. No hook or sanitizer sees it, so it
// orders nothing of the target's.
#pragma once

#include <sched.h>

#include <atomic>
#include <mutex>

namespace refrace {

class EngineLock {
 public:
  void lock() {
    // Acquire: pairs with the release in unlock().
    while (held_.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  // Release: pairs with the acquire in lock().
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

}  // namespace refrace
