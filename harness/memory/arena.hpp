// The memory in which handles and cells live. It is at the same place in every execution, because
// libraries pick locks by address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "memory/sanitizer.hpp"

namespace refrace {

class Arena {
 public:
  void reset() {
    sanitizer::unpoison(bytes_, used_);
    forget_locks();
    used_ = 0;
  }

  // For any lock, wherever it is, before it is taken.
  static void note_lock(const volatile void* lock) {
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(lock) - reinterpret_cast<std::uintptr_t>(bytes_);
    if (offset >= kBytes || !sanitizer::detects_races()) return;
    // Relaxed: only reset() reads these, once the threads have ended.
    __atomic_store_n(&has_lock_[offset / kLockAlignment], true, __ATOMIC_RELAXED);
    __atomic_store_n(&has_any_lock_, true, __ATOMIC_RELAXED);
  }

  static bool has(const volatile void* address) {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(bytes_) <
           kBytes;
  }

  // Leaves `gap` bytes unused first. Null when it is full.
  void* allocate(std::size_t size, std::size_t alignment, std::size_t gap = 0) {
    alignment = alignment < kGrain ? kGrain : alignment;
    const std::size_t start = (used_ + gap + alignment - 1) & ~(alignment - 1);
    if (start + size + kGrain > kBytes) return nullptr;
    used_ = start + rounded(size);
    return bytes_ + start;
  }

  // A library that kept the address of a destroyed handle or cell is caught when it uses it.
  static void retire(void* storage, std::size_t size) { sanitizer::poison(storage, rounded(size)); }
  static void revive(void* storage, std::size_t size) {
    sanitizer::unpoison(storage, rounded(size));
  }

 private:
  static constexpr std::size_t kBytes = std::size_t{64} << 20;
  static constexpr std::size_t kGrain = 16;
  static constexpr std::size_t kLockAlignment = 4;
  static std::size_t rounded(std::size_t size) { return (size + kGrain - 1) / kGrain * kGrain; }

  // TSan never sees this memory freed. It would take a lock that an execution left held to be held
  // still, and give no order to the threads that use the next lock at that address.
  void forget_locks() const {
    if (!std::exchange(has_any_lock_, false)) return;
    for (std::size_t offset = 0; offset < used_; offset += kLockAlignment) {
      if (std::exchange(has_lock_[offset / kLockAlignment], false)) {
        sanitizer::forget_lock(bytes_ + offset);
      }
    }
  }

  alignas(4096) static inline std::byte bytes_[kBytes];
  static inline bool has_lock_[kBytes / kLockAlignment];
  static inline bool has_any_lock_ = false;
  std::size_t used_ = 0;
};

}  // namespace refrace
