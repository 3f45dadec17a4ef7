// TSan ignores fences, so the usual release decrement with an acquire fence looks like a race to
// it. This gives one thread's fences their meaning. Where it is inexact it adds too much order,
// which can hide a race but never invent one.
#pragma once

#include <array>
#include <cstddef>

#include "memory/access.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {

class FenceModel {
 public:
  void reset() {
    released_ = false;
    count_ = 0;
  }

  // After a release fence, every later write releases.
  Order order_of_write(Order order) const {
    if (!released_ || releases(order)) return order;
    return acquires(order) ? Order::AcqRel : Order::Release;
  }

  void note_read(const volatile void* address, Order order) {
    if (acquires(order)) return;
    for (std::size_t i = 0; i < count_; ++i) {
      if (read_[i] == address) return;
    }
    if (count_ == read_.size()) acquire_what_was_read();
    read_[count_++] = address;
  }

  void fence(Order order) {
    if (acquires(order)) acquire_what_was_read();
    released_ |= releases(order);
  }

 private:
  void acquire_what_was_read() {
    for (; count_ > 0; --count_) sanitizer::acquire(read_[count_ - 1]);
  }

  std::array<const volatile void*, 64> read_{};  // without acquire, since the last acquire fence
  std::size_t count_ = 0;
  bool released_ = false;
};

}  // namespace refrace
