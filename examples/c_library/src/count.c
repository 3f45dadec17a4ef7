#include "count.h"

void count_init(struct count* count) {
  count->value = 1;
  pthread_mutex_init(&count->mutex, NULL);
}

#ifdef BLOB_USE_MUTEX

static long add(struct count* count, long amount) {
  pthread_mutex_lock(&count->mutex);
  const long value = count->value += amount;
  pthread_mutex_unlock(&count->mutex);
  return value;
}

void count_up(struct count* count) { add(count, 1); }
bool count_down(struct count* count) { return add(count, -1) == 0; }

#else

/* Relaxed: the caller already has a reference, which keeps the object alive. */
void count_up(struct count* count) { __atomic_add_fetch(&count->value, 1, __ATOMIC_RELAXED); }

/* Each owner's release pairs with the last owner's acquire here, ahead of the destructor. */
bool count_down(struct count* count) {
  return __atomic_sub_fetch(&count->value, 1, __ATOMIC_ACQ_REL) == 0;
}

#endif
