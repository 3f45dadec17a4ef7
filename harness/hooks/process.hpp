// What the hooks watch across the whole worker.
#pragma once

#include <cstdint>

namespace refrace {

// Starts to count heap blocks. The engine's own are not among them.
void watch_heap();
// Allocated less freed, since watch_heap().
std::int64_t live_heap_blocks();
// Under TSan only; ASan reports it by itself.
void on_double_free(void (*handler)());

// For a call that the scheduler cannot stand in for. `handler` gets the reason, and ends the job.
void on_unsupported(void (*handler)(const char* reason));
[[noreturn]] void refuse(const char* reason);

// Whether a thread was ever started that is not the engine's, even before main().
bool target_started_a_thread();
// From now on, calls `handler` in place of starting such a thread.
void on_target_thread(void (*handler)());

}  // namespace refrace
