// The target's own calls to allocate and free, which the linker's --wrap sends here in the build
// with ASan. See memory/freed_blocks.hpp and steady_heap.hpp.
#include <cstddef>

#include "hooks/hook.hpp"
#include "hooks/steady_heap.hpp"
#include "memory/sanitizer.hpp"

// Weak, for a link that wraps nothing.
extern "C" {
[[gnu::weak]] void* __real_malloc(std::size_t size);
[[gnu::weak]] void __real_free(void* block);
[[gnu::weak]] void* real_new(std::size_t size) asm("__real__Znwm");
[[gnu::weak]] void real_delete(void* block) asm("__real__ZdlPv");
[[gnu::weak]] void real_sized_delete(void* block, std::size_t size) asm("__real__ZdlPvm");
[[gnu::weak]] void* real_aligned_new(std::size_t size,
                                     std::size_t alignment) asm("__real__ZnwmSt11align_val_t");
[[gnu::weak]] void real_aligned_delete(void* block,
                                       std::size_t alignment) asm("__real__ZdlPvSt11align_val_t");
[[gnu::weak]] void real_sized_aligned_delete(
    void* block, std::size_t size, std::size_t alignment) asm("__real__ZdlPvmSt11align_val_t");
}

namespace refrace {
namespace {

using Free = decltype(FreedBlocks::Shape::really_free);

// `size` is 0 if the call does not state it.
bool stays_steady(Free really_free, void* block, std::size_t size, std::size_t alignment) {
  return steady_heap != nullptr && steady_heap->take_back(block, {really_free, size, alignment});
}

void by_free(void* block, std::size_t) {
  if (!stays_steady(by_free, block, 0, 0)) __real_free(block);
}
void by_delete(void* block, std::size_t) {
  if (!stays_steady(by_delete, block, 0, 0)) real_delete(block);
}
void by_aligned_delete(void* block, std::size_t alignment) {
  if (!stays_steady(by_aligned_delete, block, 0, alignment)) real_aligned_delete(block, alignment);
}

void* reused(Scheduler& scheduler, const FreedBlocks::Shape& shape) {
  void* block = scheduler.freed_blocks()->take(shape);
  StepWatcher* watcher = scheduler.watcher();
  if (watcher != nullptr) watcher->used_freed_blocks(shape.size, block != nullptr);
  if (block != nullptr) {
    // Pairs with the release in kept(): a block's free happens before its next allocation.
    scheduler.memory().acquire(block);
    scheduler.memory().forget(block, shape.size);
  }
  return block;
}

[[gnu::always_inline]] inline void* allocate(const FreedBlocks::Shape& shape,
                                             SteadyHeap::Allocate really_allocate) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr && scheduler->freed_blocks() != nullptr) {
    if (void* block = reused(*scheduler, shape)) return block;
  }
  if (scheduler == nullptr || scheduler->watcher() == nullptr)
    return really_allocate(shape.size, shape.alignment);
  if (steady_heap == nullptr) steady_heap = new SteadyHeap;
  return steady_heap->allocate(this_thread.scheduled->id, shape, really_allocate);
}

bool kept(Free really_free, void* block, std::size_t alignment = 0) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || scheduler->freed_blocks() == nullptr ||
      __sanitizer_get_ownership(block) == 0) {
    return false;
  }
  const std::size_t size = __sanitizer_get_allocated_size(block);
  if (!scheduler->freed_blocks()->keep(block, {really_free, size, alignment})) return false;
  if (StepWatcher* watcher = scheduler->watcher()) watcher->used_freed_blocks(size, true);
  scheduler->memory().freed(block, size, nullptr);
  scheduler->memory().release(block);
  return true;
}

}  // namespace

extern "C" {
void* __wrap_malloc(std::size_t size) {
  return allocate({by_free, size, 0},
                  [](std::size_t bytes, std::size_t) { return __real_malloc(bytes); });
}

void* __wrap__Znwm(std::size_t size) {
  return allocate({by_delete, size, 0},
                  [](std::size_t bytes, std::size_t) { return real_new(bytes); });
}

void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::size_t alignment) {
  return allocate({by_aligned_delete, size, alignment}, real_aligned_new);
}

void __wrap_free(void* block) {
  if (!kept(by_free, block) && !stays_steady(by_free, block, 0, 0)) __real_free(block);
}

void __wrap__ZdlPv(void* block) {
  if (!kept(by_delete, block) && !stays_steady(by_delete, block, 0, 0)) real_delete(block);
}

void __wrap__ZdlPvm(void* block, std::size_t size) {
  if (!kept(by_delete, block) && !stays_steady(by_delete, block, size, 0))
    real_sized_delete(block, size);
}

void __wrap__ZdlPvSt11align_val_t(void* block, std::size_t alignment) {
  if (kept(by_aligned_delete, block, alignment) ||
      stays_steady(by_aligned_delete, block, 0, alignment))
    return;
  real_aligned_delete(block, alignment);
}

void __wrap__ZdlPvmSt11align_val_t(void* block, std::size_t size, std::size_t alignment) {
  if (kept(by_aligned_delete, block, alignment) ||
      stays_steady(by_aligned_delete, block, size, alignment))
    return;
  real_sized_aligned_delete(block, size, alignment);
}
}

}  // namespace refrace
