/* A count that starts at one. It is atomic, or with BLOB_USE_MUTEX is under a mutex. */
#ifndef BLOB_COUNT_H
#define BLOB_COUNT_H

#include <pthread.h>
#include <stdbool.h>

struct count {
  long value;
  pthread_mutex_t mutex;
};

void count_init(struct count* count);
void count_up(struct count* count);
/* True for the caller that takes it to zero. */
bool count_down(struct count* count);

#endif
