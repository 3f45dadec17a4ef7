// The target's own calls to allocate and free, which the linker's --wrap sends here in the build
// with ASan. See memory/freed_blocks.hpp.
#include <cstddef>

#include "hooks/hook.hpp"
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

void by_free(void* block, std::size_t) { __real_free(block); }
void by_delete(void* block, std::size_t) { real_delete(block); }
void by_aligned_delete(void* block, std::size_t alignment) {
  real_aligned_delete(block, alignment);
}

void* reused(Free pairs_with, std::size_t size, std::size_t alignment = 0) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || scheduler->freed_blocks() == nullptr) return nullptr;
  void* block = scheduler->freed_blocks()->take({pairs_with, size, alignment});
  if (block != nullptr) {
    // Pairs with the release in kept(): a block's free happens before its next allocation.
    scheduler->memory().acquire(block);
    scheduler->memory().forget(block, size);
  }
  return block;
}

bool kept(Free really_free, void* block, std::size_t alignment = 0) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || scheduler->freed_blocks() == nullptr ||
      __sanitizer_get_ownership(block) == 0) {
    return false;
  }
  const std::size_t size = __sanitizer_get_allocated_size(block);
  if (!scheduler->freed_blocks()->keep(block, {really_free, size, alignment})) return false;
  scheduler->memory().freed(block, size, nullptr);
  scheduler->memory().release(block);
  return true;
}

}  // namespace

extern "C" {
void* __wrap_malloc(std::size_t size) {
  void* block = reused(by_free, size);
  return block != nullptr ? block : __real_malloc(size);
}

void* __wrap__Znwm(std::size_t size) {
  void* block = reused(by_delete, size);
  return block != nullptr ? block : real_new(size);
}

void* __wrap__ZnwmSt11align_val_t(std::size_t size, std::size_t alignment) {
  void* block = reused(by_aligned_delete, size, alignment);
  return block != nullptr ? block : real_aligned_new(size, alignment);
}

void __wrap_free(void* block) {
  if (!kept(by_free, block)) __real_free(block);
}

void __wrap__ZdlPv(void* block) {
  if (!kept(by_delete, block)) real_delete(block);
}

void __wrap__ZdlPvm(void* block, std::size_t size) {
  if (!kept(by_delete, block)) real_sized_delete(block, size);
}

void __wrap__ZdlPvSt11align_val_t(void* block, std::size_t alignment) {
  if (!kept(by_aligned_delete, block, alignment)) real_aligned_delete(block, alignment);
}

void __wrap__ZdlPvmSt11align_val_t(void* block, std::size_t size, std::size_t alignment) {
  if (!kept(by_aligned_delete, block, alignment)) real_sized_aligned_delete(block, size, alignment);
}
}

}  // namespace refrace
