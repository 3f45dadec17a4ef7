// One atomic access of the target's, from whichever hook.
#pragma once

#include <refrace/detail/events.hpp>

#include "hooks/hook.hpp"
#include "memory/access.hpp"

namespace refrace {

// What refrace_atomic() does, for a call at `pc`.
Word128 perform_atomic(volatile void* address, detail::AtomicKind kind, Word128 operand,
                       Word128 expected, void* pc);
void perform_fence(Order order, void* pc);

// The rest is for atomics of any size.

// Compilers add flags, for lock elision and the like, above the order itself.
inline Order order_from(int argument) { return static_cast<Order>(argument & 7); }

// An access that has yet to happen.
struct AtomicRequest {
  Access access;
  Order failure_order = Order::Relaxed;
  Word128 expected = 0;

  // Gives it the orders that `audit` asks for.
  void filter_orders();
  // A load, or a compare-exchange that fails, may see an old value. If this one does, it returns
  // true, and `access` is complete.
  bool read_old_value(Scheduler& scheduler, Word128 newest);
  // Completes `access`, which found `old` and, unless it only read, left `written`.
  void complete(Word128 old, Word128 written) {
    const bool writes = writes_over(old);
    access.before = old;
    access.after = writes ? written : old;
    if (access.act == Act::Cas && !writes)
      access.act = Act::FailedCas, access.order = failure_order;
  }
  bool writes_over(Word128 old) const {
    const bool compares = access.act == Act::Cas || access.act == Act::Update;
    return compares ? same_value(old, expected) : access.act != Act::Load;
  }
};

}  // namespace refrace
