// What other hooks do with a mutex, on a scheduled thread.
#pragma once

#include <pthread.h>

#include "hooks/locks/lock.hpp"

namespace refrace {

// The two halves of a condition wait, which return error numbers. No other thread runs in the
// first.
int unlock_for_wait(Scheduler& scheduler, pthread_mutex_t* mutex, void* pc);
int relock_after_wait(Scheduler& scheduler, pthread_mutex_t* mutex, void* pc);

// Does as the kernel does when a robust mutex's owner ends, which a fiber never really does.
void abandon_robust_mutex(Scheduler& scheduler, pthread_mutex_t* mutex);

}  // namespace refrace
