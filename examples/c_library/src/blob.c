#include "blob.h"

#include <stdlib.h>

#include "count.h"

struct blob {
  struct count count;
  void* data;
  void (*destroy)(void*);
};

struct blob* blob_new(void* data, void (*destroy)(void*)) {
  struct blob* blob = malloc(sizeof *blob);
  if (blob == NULL) abort();
  count_init(&blob->count);
  blob->data = data;
  blob->destroy = destroy;
  return blob;
}

void* blob_data(const struct blob* blob) { return blob->data; }

void blob_ref(struct blob* blob) { count_up(&blob->count); }

void blob_unref(struct blob* blob) {
  if (!count_down(&blob->count)) return;
  blob->destroy(blob->data);
  free(blob);
}
