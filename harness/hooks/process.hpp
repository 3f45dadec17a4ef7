// What the hooks watch across the whole worker.
#pragma once

#include <cstdint>

#include "sched/call_stack.hpp"

namespace refrace {

// Starts to count heap blocks. The engine's own are not among them.
void watch_heap();
// As the sanitizer's allocator does from then on, for a block that it did not hand out or take
// back.
void count_allocation(const volatile void* block, std::size_t size);
void count_free(const volatile void* block, std::size_t size);
// Allocated less freed, since watch_heap().
std::int64_t live_heap_blocks();
std::int64_t live_heap_bytes();

// For a process whose threads all take turns.
class HeapWatcher {
 public:
  // Only by a scheduled thread.
  virtual void allocated(const volatile void* block, std::size_t size) = 0;
  virtual void freed(const volatile void* block) = 0;
  // Likewise.
  virtual void mapped(const void* begin, std::size_t size) = 0;

 protected:
  ~HeapWatcher() = default;
};
inline constinit HeapWatcher* heap_watcher = nullptr;

// Within its scope, the handler is called if the heap grows by more than `bytes`, in many blocks.
// One bulk operation that leaks could else take all the memory there is.
class HeapCeiling {
 public:
  explicit HeapCeiling(std::int64_t bytes);
  HeapCeiling(const HeapCeiling&) = delete;
  HeapCeiling& operator=(const HeapCeiling&) = delete;
  ~HeapCeiling();
};
void on_heap_ceiling(void (*handler)());

// Where ASan does not report it by itself.
void on_double_free(void (*handler)());

// For a call whose behaviour is undefined. `handler` ends the job with a finding.
void on_misuse(void (*handler)(const char* cause, const CallStack& stack));
[[noreturn]] void misuse(const char* cause, void* pc);

// Whether some code was compiled with ThreadSanitizer's own pass.
bool has_stock_instrumentation();

// For what the scheduler cannot do. `handler` ends the job with no verdict.
void on_refusal(void (*handler)(const char* reason));
[[noreturn]] void refuse(const char* reason);

}  // namespace refrace
