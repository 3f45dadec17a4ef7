// Correct as it is. The tests plant faults by editing it.
#include "counts.h"

// Each increment is relaxed: a new reference is made from one that is held.
void counts_retain(struct Counts* counts) {
  __atomic_fetch_add(&counts->strong, 1, __ATOMIC_RELAXED);
}

void counts_retain_weak(struct Counts* counts) {
  __atomic_fetch_add(&counts->weak, 1, __ATOMIC_RELAXED);
}

static int add_owner(int* strong, int* seen) {
  return __atomic_compare_exchange_n(strong, seen, *seen + 1, 0, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

int counts_upgrade(struct Counts* counts) {
  // So that an instruction more or less is neither a slowdown nor a gain.
  __asm__ volatile(".rept 200; nop; .endr");
  int seen = __atomic_load_n(&counts->strong, __ATOMIC_RELAXED);
  while (seen != 0) {
    if (add_owner(&counts->strong, &seen)) return 1;
  }
  return 0;
}

// Each decrement pairs with those of the other owners.
int counts_release(struct Counts* counts) {
  return __atomic_fetch_sub(&counts->strong, 1, __ATOMIC_ACQ_REL) == 1;
}

int counts_release_weak(struct Counts* counts) {
  return __atomic_fetch_sub(&counts->weak, 1, __ATOMIC_ACQ_REL) == 1;
}
