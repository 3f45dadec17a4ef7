// Bug: the server starts its worker before it installs the configuration that the worker reads.
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

#include "twin.h"

struct config {
  int port;
};

struct server {
  _Atomic(const struct config*) config;  // atomic, so that it can be reloaded
  pthread_t worker;
  int bound_port;
};

static void* serve(void* argument) {
  struct server* server = argument;
  server->bound_port = atomic_load(&server->config)->port;
  return NULL;
}

static void server_start(struct server* server, const struct config* config) {
  if (fixed()) atomic_store(&server->config, config);
  if (pthread_create(&server->worker, NULL, serve, server) != 0) abort();
  if (!fixed()) atomic_store(&server->config, config);
}

int main(void) {
  static const struct config config = {.port = 8080};
  static struct server server;
  server_start(&server, &config);
  pthread_join(server.worker, NULL);
  assert(server.bound_port == 8080);
  return 0;
}
