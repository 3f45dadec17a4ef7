// The word of a futex, and its waiters, as the kernel sees them.
#pragma once

#include <linux/futex.h>

#include <cstdint>

#include "hooks/edges.hpp"
#include "hooks/kernel/system_call.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {

class Futex {
 public:
  Futex(Scheduler& scheduler, long address, bool is_private, void* pc)
      : scheduler_(scheduler),
        word_(reinterpret_cast<volatile std::uint32_t*>(address)),
        is_private_(is_private),
        pc_(pc) {}

  // For an operation that only wakes, the word need not even exist.
  int error_as_key() const {
    return reinterpret_cast<std::uintptr_t>(word_) % sizeof *word_ != 0 ? EINVAL : 0;
  }
  int error_as_word() const { return word_ == nullptr ? EFAULT : error_as_key(); }

  // A private operation never meets a shared one, so each has its own half of the bits.
  WaitKey key(std::uint32_t bits = FUTEX_BITSET_MATCH_ANY) const {
    return {word_, std::uint64_t{bits} << (is_private_ ? 0 : 32)};
  }

  std::uint32_t read() const {
    sanitizer::check_access(word_, sizeof *word_, false, pc_);
    scheduler_.memory().touch(word_, sizeof *word_, false, pc_);
    return *word_;
  }

  // Returns the old value.
  std::uint32_t update(detail::AtomicOperation operation, std::uint32_t operand) const {
    return update_atomically(word_, operation, operand, Order::SeqCst, pc_);
  }

  Woken wait(Nanoseconds deadline, bool may_wake_spuriously,
             std::uint32_t bits = FUTEX_BITSET_MATCH_ANY) const {
    return scheduler_.block({word_, pc_, deadline, may_wake_spuriously, key(bits).bits});
  }

  int wake(int most, std::uint32_t bits = FUTEX_BITSET_MATCH_ANY) const {
    return word_ != nullptr ? scheduler_.wake(word_, most, key(bits).bits) : 0;
  }
  void note_wake() const { scheduler_.observe({.act = Act::Wake, .address = word_, .pc = pc_}); }

  Scheduler& scheduler() const { return scheduler_; }

 private:
  Scheduler& scheduler_;
  volatile std::uint32_t* word_;
  bool is_private_;
  void* pc_;
};

// The operations with priority inheritance. They return as the kernel does: errors are negative.
long lock_pi(const Futex& lock, Nanoseconds deadline);
long try_lock_pi(const Futex& lock);
long unlock_pi(const Futex& lock);
long wait_requeue_pi(const Futex& from, const Futex& lock, Nanoseconds deadline);
long requeue_pi(const Futex& from, const Futex& lock, int most);

}  // namespace refrace
