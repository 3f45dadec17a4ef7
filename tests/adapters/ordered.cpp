// A correct pointer whose orders are known: one is needed, one in part, and one not at all. Some
// MODEs keep state between executions.
#include <unistd.h>

#include "intrusive.hpp"

struct Count {
  int owners = 1;

  // Relaxed would do: a new owner is made by an old one.
  void add() { __atomic_fetch_add(&owners, 1, __ATOMIC_SEQ_CST); }
  bool remove() {
    // Release would do: pairs with the fence of the last owner.
    if (__atomic_fetch_sub(&owners, 1, __ATOMIC_ACQ_REL) != 1) return false;
    // Either this or the decrement must acquire.
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return true;
  }
};

struct Ordered : Intrusive<Count> {
  struct Slot {
    bool locked = false;
    Strong value;
  };

  static void lock(Slot& slot) {
    // Acquire: pairs with unlock().
    while (__atomic_exchange_n(&slot.locked, true, __ATOMIC_ACQUIRE)) {
    }
  }
  // Release: pairs with lock().
  static void unlock(Slot& slot) { __atomic_store_n(&slot.locked, false, __ATOMIC_RELEASE); }

  // Relaxed: these guard no data.
  static void take_extra_steps() {
    static int steps = 0;
    if (mode("cache") && __atomic_load_n(&steps, __ATOMIC_RELAXED) == 0) {
      // Only two threads that fill the cache at once can tell.
      if (__atomic_fetch_add(&steps, 1, __ATOMIC_RELAXED) != 0 &&
          std::getenv("FRAGILE") != nullptr) {
        std::abort();
      }
    }
    static bool called = false;
    if (!mode("moody") || called) return;
    called = true;
    // A file outlasts a process. In every other one, the first call takes a step more.
    if (unlink("mood") != 0 && symlink("nowhere", "mood") == 0) {
      __atomic_fetch_add(&steps, 1, __ATOMIC_RELAXED);
    }
  }

  static Strong load(Slot& slot) {
    take_extra_steps();
    lock(slot);
    Strong copy = slot.value;
    unlock(slot);
    return copy;
  }

  static void store(Slot& slot, Strong value) {
    lock(slot);
    const Strong old(slot.value.release());
    slot.value = static_cast<Strong&&>(value);
    unlock(slot);
  }
};
REFRACE_TARGET(Ordered, "ordered");
