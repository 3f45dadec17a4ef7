// What a library or the kernel does to memory, where neither our race check nor TSan would see it.
#pragma once

#include "hooks/atomics.hpp"
#include "hooks/order_filter.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {

inline void announce_release(const volatile void* key) {
  if (Scheduler* scheduler = current_scheduler()) scheduler->memory().release(key);
  sanitizer::release(key);
}

inline void announce_acquire(const volatile void* key) {
  if (Scheduler* scheduler = current_scheduler()) scheduler->memory().acquire(key);
  sanitizer::acquire(key);
}

// Returns the value that it read. The order is not the target's to choose, so `audit` leaves it be.
template <class T>
T update_atomically(volatile T* address, detail::AtomicOperation operation,
                    std::type_identity_t<T> operand, Order order, void* pc,
                    std::type_identity_t<T> expected = 0) {
  using Bits = std::make_unsigned_t<T>;
  const auto strength = static_cast<std::uint8_t>(order);
  const detail::AtomicKind kind{operation, sizeof(T), Source::Language, strength, strength, false,
                                false,     0};
  const auto perform = [&] {
    return static_cast<T>(
        perform_atomic(address, kind, static_cast<Bits>(operand), static_cast<Bits>(expected), pc));
  };
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr) return perform();
  scheduler->step();
  T found{};
  {
    const Scheduler::Indivisible indivisible(*scheduler);
    const auto filter = std::exchange(order_filter, nullptr);
    found = perform();
    order_filter = filter;
  }
  if (operation != detail::AtomicOperation::Load) scheduler->step();
  return found;
}

}  // namespace refrace
