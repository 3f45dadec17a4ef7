// Bug: closing a connection reads its buffer and clears it in two steps, so two closers can both
// free the buffer.
#include <assert.h>
#include <stdatomic.h>
#include <threads.h>

#include "twin.h"

struct connection {
  _Atomic(char*) buffer;  // null once closed
};

static char* take_buffer(struct connection* connection) {
  if (fixed()) return atomic_exchange(&connection->buffer, NULL);
  char* buffer = atomic_load(&connection->buffer);
  atomic_store(&connection->buffer, NULL);
  return buffer;
}

static int connection_close(void* connection) {
  free(take_buffer(connection));
  return 0;
}

int main(void) {
  struct connection connection;
  atomic_init(&connection.buffer, malloc(256));
  thrd_t idle_reaper;
  if (thrd_create(&idle_reaper, connection_close, &connection) != thrd_success) abort();
  connection_close(&connection);
  thrd_join(idle_reaper, NULL);
  assert(atomic_load(&connection.buffer) == NULL);
  return 0;
}
