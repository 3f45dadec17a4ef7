// Bug: no fence follows the submitter's store, so it can miss that the worker parks while the
// worker misses the task (store buffering).
#include <atomic>
#include <cassert>
#include <thread>

#include "twin.h"

namespace {

// The accesses are relaxed: the flags guard no data, and only the fences order them.
class Parking {
 public:
  // True if the worker needs waking.
  bool submit() {
    const bool fenced = fixed();
    has_task_.store(true, std::memory_order_relaxed);
    // Pairs with the fence in try_park(): one side at least sees the other's store.
    if (fenced) std::atomic_thread_fence(std::memory_order_seq_cst);
    return parked_.load(std::memory_order_relaxed);
  }

  // True if the worker may sleep.
  bool try_park() {
    parked_.store(true, std::memory_order_relaxed);
    // Pairs with the fence in submit().
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return !has_task_.load(std::memory_order_relaxed);
  }

 private:
  std::atomic<bool> has_task_{false};
  std::atomic<bool> parked_{false};
};

}  // namespace

int main() {
  Parking parking;
  bool sleeps = false;
  std::thread worker([&] { sleeps = parking.try_park(); });
  const bool wakes = parking.submit();
  worker.join();
  assert(wakes || !sleeps);
}
