// A correct pointer with a slot, and bugs that MODE switches on in any combination.
#include <pthread.h>

#include "intrusive.hpp"

namespace {

// Keep strstr(): libFuzzer has a hook in it, which must not be taken for a race of ours.
bool with(const char* bug) {
  return chosen_mode != nullptr && std::strstr(chosen_mode, bug) != nullptr;
}

[[gnu::constructor]] void start() {
  const char* early = std::getenv("MODE");
  if (early != nullptr && std::strcmp(early, "cannot-start") == 0) std::abort();
}

struct Count {
  int owners = 1;

  // Relaxed: a new owner is made by an old one.
  void add() { __atomic_fetch_add(&owners, 1, __ATOMIC_RELAXED); }
  // Acquire and release: pairs with itself in every other owner.
  bool remove() { return __atomic_fetch_sub(&owners, 1, __ATOMIC_ACQ_REL) == 1; }
};

struct Switchable : Intrusive<Count> {
  struct Slot {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    Strong value;
    int stores = 0;
    int steps = 0;
    int entering = 0;
  };

  static Strong load(Slot& slot) {
    if (with("load-aborts")) std::abort();
    pthread_mutex_lock(&slot.mutex);
    Strong copy = slot.value;
    pthread_mutex_unlock(&slot.mutex);
    if (with("load-leaks")) Strong(copy).release();
    return copy;
  }

  static void store(Slot& slot, Strong value) {
    // No bug, but it moves every step of a stored schedule. Relaxed: these two order nothing.
    for (int i = 0; with("more-steps") && i < 3; ++i) {
      __atomic_fetch_add(&slot.steps, 1, __ATOMIC_RELAXED);
    }
    // It needs a preemption, and has the same signature in every schedule.
    if (with("overlap")) {
      if (__atomic_fetch_add(&slot.entering, 1, __ATOMIC_RELAXED) != 0) std::abort();
      __atomic_fetch_sub(&slot.entering, 1, __ATOMIC_RELAXED);
    }
    pthread_mutex_lock(&slot.mutex);
    if (++slot.stores == 5 && with("fifth-store")) __builtin_trap();
    const Strong old(slot.value.release());
    slot.value = static_cast<Strong&&>(value);
    pthread_mutex_unlock(&slot.mutex);
  }

  static long use_count(const Strong& strong) {
    // Relaxed: compared only at rest.
    const int owners = __atomic_load_n(&strong->count.owners, __ATOMIC_RELAXED);
    if (with("count-leaks")) Strong(strong).release();
    return owners;
  }

  static void declare_benchmarks() {
    if (with("bench-aborts")) std::abort();
  }
};

}  // namespace

REFRACE_TARGET(Switchable, "switchable");
