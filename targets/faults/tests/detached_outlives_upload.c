// Bug: a detached thread looks at its upload again after it has unlocked it, when the owner may
// have seen that it is done and freed it.
#include <pthread.h>

#include "twin.h"

struct upload {
  pthread_mutex_t mutex;
  pthread_cond_t finished;
  bool awaited;  // set before the thread starts
  bool done;
  int sent;
};

static void* send_file(void* argument) {
  struct upload* upload = argument;
  const bool signal_under_lock = fixed();
  pthread_mutex_lock(&upload->mutex);
  upload->sent = 512;
  upload->done = true;
  if (signal_under_lock && upload->awaited) pthread_cond_signal(&upload->finished);
  pthread_mutex_unlock(&upload->mutex);
  if (!signal_under_lock && upload->awaited) pthread_cond_signal(&upload->finished);
  return NULL;
}

static struct upload* upload_start(bool awaited) {
  struct upload* upload = calloc(1, sizeof *upload);
  if (!upload) abort();
  pthread_mutex_init(&upload->mutex, NULL);
  pthread_cond_init(&upload->finished, NULL);
  upload->awaited = awaited;
  pthread_t sender;
  if (pthread_create(&sender, NULL, send_file, upload) != 0) abort();
  pthread_detach(sender);
  return upload;
}

static int upload_finish(struct upload* upload) {
  pthread_mutex_lock(&upload->mutex);
  while (!upload->done) pthread_cond_wait(&upload->finished, &upload->mutex);
  const int sent = upload->sent;
  pthread_mutex_unlock(&upload->mutex);
  pthread_cond_destroy(&upload->finished);
  pthread_mutex_destroy(&upload->mutex);
  free(upload);
  return sent;
}

int main(void) { return upload_finish(upload_start(true)) == 512 ? 0 : 1; }
