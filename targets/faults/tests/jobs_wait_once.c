// Bug: a worker waits under `if` and not `while`, so it goes on after a spurious wake-up, or after
// another worker has taken the job.
#include <assert.h>
#include <threads.h>

#include "twin.h"

enum { kWorkers = 2 };

static mtx_t mutex;
static cnd_t posted;
static int jobs[kWorkers];
static int pending;

static void post(int job) {
  mtx_lock(&mutex);
  jobs[pending++] = job;
  cnd_signal(&posted);
  mtx_unlock(&mutex);
}

static int take(void* unused) {
  (void)unused;
  mtx_lock(&mutex);
  if (pending == 0) cnd_wait(&posted, &mutex);  // NOLINT(bugprone-spuriously-wake-up-functions)
  while (fixed() && pending == 0) cnd_wait(&posted, &mutex);
  assert(pending > 0);
  const int job = jobs[--pending];
  mtx_unlock(&mutex);
  return job;
}

int main(void) {
  if (mtx_init(&mutex, mtx_plain) != thrd_success || cnd_init(&posted) != thrd_success) abort();
  thrd_t workers[kWorkers];
  for (int i = 0; i < kWorkers; ++i) {
    if (thrd_create(&workers[i], take, NULL) != thrd_success) abort();
  }
  post(10);
  post(20);
  int sum = 0;
  for (int i = 0; i < kWorkers; ++i) {
    int job = 0;
    thrd_join(workers[i], &job);
    sum += job;
  }
  cnd_destroy(&posted);
  mtx_destroy(&mutex);
  return sum == 30 ? 0 : 1;
}
