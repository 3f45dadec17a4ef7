// A library that the tests build without refrace's flags. With -DPLAIN it has no atomics.
#include <sched.h>

int library_twice(int number) { return 2 * number; }

#ifndef PLAIN
void library_lock(int* word, int yields) {
  // Acquire: pairs with the release in library_unlock().
  while (__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE) != 0) {
    if (yields) sched_yield();
  }
}

// Release: pairs with the acquire in library_lock().
void library_unlock(int* word) { __atomic_store_n(word, 0, __ATOMIC_RELEASE); }
#endif
