// The last member of our copy of ThreadSanitizer, which is linked first. So the executable's
// thread-locals from these two on are not the sanitizer's. See thread_storage.hpp.
#include <stdbool.h>

static _Thread_local char first_initialised = 1;
static _Thread_local char first_zeroed;

char* refrace_thread_locals_after_tsan(bool initialised) {
  return initialised ? &first_initialised : &first_zeroed;
}
