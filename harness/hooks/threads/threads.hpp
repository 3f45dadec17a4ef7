// The threads that the target starts, by POSIX or C11 and all that is built on those.
#pragma once

#include <cstddef>
#include <span>

namespace refrace {

// Whether a thread was ever started that is not the engine's, even before main().
bool target_started_a_thread();
// Called where a thread would run freely, which is the last moment to put its parent under a
// scheduler. That may be before any initialiser of the engine's, so the linker installs it.
[[gnu::weak]] void before_unscheduled_thread();
// For one that runs freely: see ThisThread::on_free_step.
void on_step_of_free_thread(void (*handler)());

// On a pooled carrier: runs `body` as a new thread would, without its destructors. Returns false if
// pthread_exit() has ended it.
bool run_until_thread_exit(void (*body)());

// Ends the calling thread if it has been cancelled.
void cancellation_point();

// The arguments of threads that have yet to begin, and the results that have yet to be joined.
std::span<const std::byte> values_passed_to_threads();

}  // namespace refrace
