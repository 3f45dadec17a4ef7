// A correct pointer with a slot, and for each MODE one planted fault that stress should find.
#include <pthread.h>
#include <sys/prctl.h>

#include <atomic>

#include "../../tests/adapters/intrusive.hpp"

namespace {

// Only free-running threads have their sleeps made exact, so a fault behind this test is one that
// the scheduler cannot repeat.
bool runs_freely() { return prctl(PR_GET_TIMERSLACK) == 1; }

struct Count {
  std::atomic<int> owners = 1;

  void add() {
    if (!mode("lost-update")) {
      ++owners;
      return;
    }
    owners = owners + 1;
  }
  // Relaxed is the fault: it orders no owner's last access before the destructor.
  bool remove() {
    return owners.fetch_sub(
               1, mode("relaxed") ? std::memory_order_relaxed : std::memory_order_seq_cst) == 1;
  }
};

struct Planted : Intrusive<Count> {
  struct Slot {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    Strong value;
  };

  static Strong load(Slot& slot) {
    if (mode("gives-up") || (mode("gives-up-unscheduled") && runs_freely())) {
      if (pthread_mutex_trylock(&slot.mutex) != 0) return {};
    } else {
      pthread_mutex_lock(&slot.mutex);
    }
    Strong copy = slot.value;
    if (copy || !mode("stays-locked")) pthread_mutex_unlock(&slot.mutex);
    return copy;
  }

  static void store(Slot& slot, Strong value) {
    pthread_mutex_lock(&slot.mutex);
    const Strong old(slot.value.release());
    slot.value = static_cast<Strong&&>(value);
    pthread_mutex_unlock(&slot.mutex);
    if (mode("spins") && old) wait_for_nothing();
    if (mode("drips") || (mode("caches") && cached++ < kCacheSize)) kept = std::malloc(8);
  }

  [[gnu::noinline]] static void wait_for_nothing() {
    while (kept == nullptr) {
    }
  }

  static long use_count(const Strong& strong) {
    const int owners = strong->count.owners;
    return mode("miscounts") && owners == 3 ? 2 : owners;
  }

  static constexpr int kCacheSize = 6000;
  static inline std::atomic<int> cached = 0;
  static inline std::atomic<void*> kept = nullptr;
};

}  // namespace

REFRACE_TARGET(Planted, "planted");
