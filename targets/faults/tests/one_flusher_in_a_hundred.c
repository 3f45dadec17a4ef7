// Bug: request 64 flushes the meter by reading and then clearing it, and loses what is added in
// between. The other 99 threads do nothing wrong.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#include "twin.h"

enum { kRequests = 100, kFlushEvery = 64, kBytesEach = 10 };

static atomic_int unflushed_bytes;
static atomic_int flushed_bytes;

static int take_unflushed(void) {
  if (fixed()) return atomic_exchange(&unflushed_bytes, 0);
  const int bytes = atomic_load(&unflushed_bytes);
  atomic_store(&unflushed_bytes, 0);
  return bytes;
}

struct request {
  int number;
  pthread_t handler;
};

static void* handle(void* argument) {
  const struct request* request = argument;
  atomic_fetch_add(&unflushed_bytes, kBytesEach);
  if (request->number % kFlushEvery == 0) atomic_fetch_add(&flushed_bytes, take_unflushed());
  return NULL;
}

int main(void) {
  struct request requests[kRequests];
  for (int i = 0; i < kRequests; ++i) {
    requests[i].number = i + 1;
    if (pthread_create(&requests[i].handler, NULL, handle, &requests[i]) != 0) abort();
  }
  for (int i = 0; i < kRequests; ++i) pthread_join(requests[i].handler, NULL);
  assert(atomic_load(&flushed_bytes) + atomic_load(&unflushed_bytes) == kRequests * kBytesEach);
  return 0;
}
