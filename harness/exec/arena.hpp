// The memory in which handles and cells live. It is at the same place in every execution, because
// libraries pick locks by address.
#pragma once

#include <cstddef>
#include <cstdint>

#include "sched/sanitizer.hpp"

namespace refrace {

class Arena {
 public:
  void reset() {
    sanitizer::unpoison(bytes_, used_);
    used_ = 0;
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
  static std::size_t rounded(std::size_t size) { return (size + kGrain - 1) / kGrain * kGrain; }

  alignas(4096) static inline std::byte bytes_[kBytes];
  std::size_t used_ = 0;
};

}  // namespace refrace
