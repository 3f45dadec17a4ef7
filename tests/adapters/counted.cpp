// A correct pointer with a slot, and one planted bug for each MODE. The golden reports quote its
// line numbers.
#include <pthread.h>

#include "intrusive.hpp"

struct Count {
  int owners = 1;

  // Relaxed: a new owner is made by an old one.
  void add() { __atomic_fetch_add(&owners, 1, __ATOMIC_RELAXED); }
  bool remove() {
    if (mode("relaxed")) return __atomic_fetch_sub(&owners, 1, __ATOMIC_RELAXED) == 1;
    if (mode("second-look")) {
      __atomic_fetch_sub(&owners, 1, __ATOMIC_ACQ_REL);
      return __atomic_load_n(&owners, __ATOMIC_ACQUIRE) == 0;
    }
    // Acquire and release: pairs with itself in every other owner.
    return __atomic_fetch_sub(&owners, 1, __ATOMIC_ACQ_REL) == 1;
  }
};

struct Counted : Intrusive<Count> {
  struct Slot {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    Strong value;
  };

  static Strong load(Slot& slot) {
    pthread_mutex_lock(&slot.mutex);
    Strong copy = slot.value;
    pthread_mutex_unlock(&slot.mutex);
    if (mode("forgets") || mode("two-bugs")) Strong(copy).release();
    return copy;
  }

  static void store(Slot& slot, Strong value) {
    pthread_mutex_lock(&slot.mutex);
    Strong old(slot.value.release());
    slot.value = static_cast<Strong&&>(value);
    if (mode("under-lock")) old = Strong();
    pthread_mutex_unlock(&slot.mutex);
    // A block that nothing frees, though every object dies.
    static void* volatile scratch = nullptr;
    if (mode("drips")) __atomic_store_n(&scratch, std::malloc(8), __ATOMIC_RELAXED);
  }

  static long use_count(const Strong& strong) {
    const int owners = __atomic_load_n(&strong->count.owners, __ATOMIC_RELAXED);
    return (mode("miscounts") || mode("two-bugs")) && owners > 1 ? owners - 1 : owners;
  }
};
REFRACE_TARGET(Counted, "counted");
