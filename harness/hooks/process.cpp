#include "hooks/process.hpp"

#include <atomic>
#include <cstdlib>

#include "hooks/hook.hpp"
#include "hooks/new_blocks.hpp"
#include "hooks/steady_heap.hpp"

extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void*,
                                                                           std::size_t),
                                                         void (*on_free)(const volatile void*));

namespace refrace {
namespace {

// Relaxed throughout: they guard no data, and need be exact only once the threads have stopped.
constinit std::atomic<std::int64_t> live_blocks = 0;
constinit std::atomic<std::int64_t> live_bytes = 0;
constinit std::atomic<std::int64_t> ceiling_blocks = 0;
constinit std::atomic<std::int64_t> ceiling_bytes = INT64_MAX;
constinit void (*ceiling_handler)() = nullptr;
constinit void (*refusal_handler)(const char*) = nullptr;
constinit void (*double_free_handler)() = nullptr;
constinit void (*misuse_handler)(const char*, const CallStack&) = nullptr;

void on_free(const volatile void* block) {
  if (block == nullptr) return;
  const bool owned = __sanitizer_get_ownership(block) != 0;
  const std::size_t size = owned ? __sanitizer_get_allocated_size(block) : 0;
  // TSan has no such check: it would hand the block out twice, and some later execution would fail.
  // A block of its start-up allocator has no size either, but is not one that it owns.
  const bool in_program = current_scheduler() != nullptr || this_thread.on_free_step != nullptr;
  if ((sanitizer::detects_races() && in_program && owned && size == 0) ||
      (steady_heap != nullptr && steady_heap->forget(block))) {
    double_free_handler();
  }
  count_free(block, size);
}

}  // namespace

void count_allocation(const volatile void* block, std::size_t size) {
  const std::int64_t blocks = live_blocks.fetch_add(1, std::memory_order_relaxed);
  const std::int64_t bytes =
      live_bytes.fetch_add(static_cast<std::int64_t>(size), std::memory_order_relaxed);
  if (bytes > ceiling_bytes.load(std::memory_order_relaxed) &&
      blocks > ceiling_blocks.load(std::memory_order_relaxed) && ceiling_handler != nullptr) {
    ceiling_handler();
  }
  if (Scheduler* scheduler = current_scheduler()) {
    scheduler->memory().forget(block, size);
    note_allocation(block);
    if (StepWatcher* watcher = scheduler->watcher()) watcher->allocated(block, size);
    if (heap_watcher != nullptr) heap_watcher->allocated(block, size);
  }
}

void count_free(const volatile void* block, std::size_t size) {
  note_free(block);
  if (heap_watcher != nullptr) heap_watcher->freed(block);
  if (Scheduler* scheduler = current_scheduler(); scheduler != nullptr && size != 0) {
    if (StepWatcher* watcher = scheduler->watcher()) watcher->freed(block, size);
    if (scheduler->memory().checks_races()) scheduler->memory().freed(block, size, nullptr);
  }
  live_bytes.fetch_sub(static_cast<std::int64_t>(size), std::memory_order_relaxed);
  live_blocks.fetch_sub(1, std::memory_order_relaxed);
}

void watch_heap() { __sanitizer_install_malloc_and_free_hooks(count_allocation, on_free); }
std::int64_t live_heap_blocks() { return live_blocks.load(std::memory_order_relaxed); }
std::int64_t live_heap_bytes() { return live_bytes.load(std::memory_order_relaxed); }

HeapCeiling::HeapCeiling(std::int64_t bytes) {
  // So many are more than a few large objects, or an arena that is set up once.
  constexpr std::int64_t kManyBlocks = 16;
  ceiling_blocks.store(live_heap_blocks() + kManyBlocks, std::memory_order_relaxed);
  ceiling_bytes.store(live_heap_bytes() + bytes, std::memory_order_relaxed);
}

HeapCeiling::~HeapCeiling() { ceiling_bytes.store(INT64_MAX, std::memory_order_relaxed); }

void on_heap_ceiling(void (*handler)()) { ceiling_handler = handler; }

void on_double_free(void (*handler)()) { double_free_handler = handler; }

void on_misuse(void (*handler)(const char*, const CallStack&)) { misuse_handler = handler; }

void misuse(const char* cause, void* pc) {
  if (misuse_handler != nullptr) misuse_handler(cause, stack_from(pc));
  std::abort();
}

void on_refusal(void (*handler)(const char*)) { refusal_handler = handler; }

void refuse(const char* reason) {
  if (refusal_handler != nullptr) refusal_handler(reason);
  std::abort();
}

}  // namespace refrace
