// Bug: each shard of a ring locks itself and then the next, so three hand-overs at once deadlock.
// No two of them do.
#include <assert.h>
#include <pthread.h>

#include "twin.h"

enum { kShards = 3 };

struct shard {
  pthread_mutex_t mutex;
  struct shard* next;
  int keys;
};

static void* hand_over_key(void* argument) {
  struct shard* from = argument;
  struct shard* to = from->next;
  const bool source_first = !fixed() || from < to;
  pthread_mutex_lock(source_first ? &from->mutex : &to->mutex);
  pthread_mutex_lock(source_first ? &to->mutex : &from->mutex);
  --from->keys;
  ++to->keys;
  pthread_mutex_unlock(&to->mutex);
  pthread_mutex_unlock(&from->mutex);
  return NULL;
}

int main(void) {
  struct shard ring[kShards];
  for (int i = 0; i < kShards; ++i) {
    pthread_mutex_init(&ring[i].mutex, NULL);
    ring[i].next = &ring[(i + 1) % kShards];
    ring[i].keys = 5;
  }
  pthread_t movers[kShards];
  for (int i = 0; i < kShards; ++i) {
    if (pthread_create(&movers[i], NULL, hand_over_key, &ring[i]) != 0) abort();
  }
  for (int i = 0; i < kShards; ++i) pthread_join(movers[i], NULL);
  for (int i = 0; i < kShards; ++i) {
    assert(ring[i].keys == 5);
    pthread_mutex_destroy(&ring[i].mutex);
  }
  return 0;
}
