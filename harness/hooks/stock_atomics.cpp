// The calls that ThreadSanitizer's own compiler pass makes, for code from a compiler that cannot
// load ours.
#include <cstdint>

#include "hooks/atomics.hpp"
#include "hooks/process.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {
namespace {

using detail::AtomicOperation;

constinit bool met_stock_code = false;

template <class T>
T forward(AtomicOperation operation, volatile T* address, T operand, T expected, int order,
          int failure_order, void* pc) {
  const detail::AtomicKind kind{.operation = operation,
                                .size = sizeof(T),
                                .order = static_cast<std::uint8_t>(order),
                                .failure_order = static_cast<std::uint8_t>(failure_order)};
  return static_cast<T>(perform_atomic(address, kind, operand, expected, pc));
}

}  // namespace

bool has_stock_instrumentation() { return met_stock_code; }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define REFRACE_WRITE_HOOK(bits, T, name, operation)                                              \
  extern "C" T __tsan_atomic##bits##_##name(volatile T* address, T operand, int order) {          \
    return forward<T>(AtomicOperation::operation, address, operand, 0, order, 0, REFRACE_CALLER); \
  }

#define REFRACE_ATOMIC_HOOKS(bits, T)                                                            \
  REFRACE_WRITE_HOOK(bits, T, store, Store)                                                      \
  REFRACE_WRITE_HOOK(bits, T, exchange, Exchange)                                                \
  REFRACE_WRITE_HOOK(bits, T, fetch_add, Add)                                                    \
  REFRACE_WRITE_HOOK(bits, T, fetch_sub, Sub)                                                    \
  REFRACE_WRITE_HOOK(bits, T, fetch_and, And)                                                    \
  REFRACE_WRITE_HOOK(bits, T, fetch_or, Or)                                                      \
  REFRACE_WRITE_HOOK(bits, T, fetch_xor, Xor)                                                    \
  REFRACE_WRITE_HOOK(bits, T, fetch_nand, Nand)                                                  \
  extern "C" T __tsan_atomic##bits##_load(volatile T* address, int order) {                      \
    return forward<T>(AtomicOperation::Load, address, 0, 0, order, 0, REFRACE_CALLER);           \
  }                                                                                              \
  extern "C" T __tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected,       \
                                                          T desired, int order, int failure) {   \
    return forward(AtomicOperation::CompareExchange, address, desired, expected, order, failure, \
                   REFRACE_CALLER);                                                              \
  }                                                                                              \
  /* GCC calls the next two. After a success, `expected` may already be another thread's. */     \
  extern "C" int __tsan_atomic##bits##_compare_exchange_strong(                                  \
      volatile T* address, T* expected, T desired, int order, int failure) {                     \
    const T wanted = *expected;                                                                  \
    const T old = forward(AtomicOperation::CompareExchange, address, desired, wanted, order,     \
                          failure, REFRACE_CALLER);                                              \
    if (old != wanted) *expected = old;                                                          \
    return old == wanted ? 1 : 0;                                                                \
  }                                                                                              \
  extern "C" [[gnu::alias("__tsan_atomic" #bits "_compare_exchange_strong")]] int                \
      __tsan_atomic##bits##_compare_exchange_weak(volatile T*, T*, T, int, int);
// NOLINTEND(bugprone-macro-parentheses)

REFRACE_ATOMIC_HOOKS(8, std::uint8_t)
REFRACE_ATOMIC_HOOKS(16, std::uint16_t)
REFRACE_ATOMIC_HOOKS(32, std::uint32_t)
REFRACE_ATOMIC_HOOKS(64, std::uint64_t)
REFRACE_ATOMIC_HOOKS(128, Word128)

extern "C" {

void __tsan_atomic_thread_fence(int order) { perform_fence(order_from(order), REFRACE_CALLER); }

void __tsan_atomic_signal_fence(int) { refrace_barrier(detail::Barrier::Compiler); }

// Each file that the stock pass has instrumented calls this first.
void __tsan_init() {
  met_stock_code = true;
  if (sanitizer::detects_races()) real__tsan_init();
}

}  // extern "C"

}  // namespace refrace
