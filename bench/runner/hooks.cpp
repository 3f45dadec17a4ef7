// The calls that the compiler pass puts in the place of atomics. Each is counted, and then done in
// the strongest order, which is right whatever was asked for. The pass's other calls need no hook.
#include <cstdint>
#include <refrace/detail/events.hpp>

#include "tally.hpp"

namespace {

using refrace::bench::HiddenFromCallgrind;
using refrace::bench::tally;
using refrace::detail::AtomicKind;
using refrace::detail::AtomicOperation;
using refrace::detail::AtomicSource;
using refrace::detail::AtomicValue;
using refrace::detail::Barrier;

constexpr int kStrongest = __ATOMIC_SEQ_CST;

void count(const volatile void* address, AtomicKind kind) {
  if (kind.source == AtomicSource::Volatile || kind.operation == AtomicOperation::BeginUpdate)
    return;
  const bool is_move = kind.operation == AtomicOperation::Load ||
                       (kind.operation == AtomicOperation::Store && kind.order != kStrongest);
  ++(is_move ? tally.other_atomics : tally.locking_atomics);
  if (kind.size > sizeof(void*) || reinterpret_cast<std::uintptr_t>(address) % kind.size != 0)
    ++tally.irregular_atomics;
}

template <class Word>
Word perform(AtomicOperation operation, volatile void* address, Word operand, Word expected) {
  auto* word = static_cast<volatile Word*>(address);
  switch (operation) {
    case AtomicOperation::Load:
    case AtomicOperation::BeginUpdate:
      return __atomic_load_n(word, kStrongest);
    case AtomicOperation::Store:
    case AtomicOperation::Exchange:
      return __atomic_exchange_n(word, operand, kStrongest);
    case AtomicOperation::Add:
      return __atomic_fetch_add(word, operand, kStrongest);
    case AtomicOperation::Sub:
      return __atomic_fetch_sub(word, operand, kStrongest);
    case AtomicOperation::And:
      return __atomic_fetch_and(word, operand, kStrongest);
    case AtomicOperation::Or:
      return __atomic_fetch_or(word, operand, kStrongest);
    case AtomicOperation::Xor:
      return __atomic_fetch_xor(word, operand, kStrongest);
    case AtomicOperation::Nand:
      return __atomic_fetch_nand(word, operand, kStrongest);
    case AtomicOperation::CompareExchange:
    case AtomicOperation::EndUpdate:
      __atomic_compare_exchange_n(word, &expected, operand, false, kStrongest, kStrongest);
  }
  return expected;
}

}  // namespace

AtomicValue refrace_atomic(volatile void* address, AtomicKind kind, AtomicValue operand,
                           AtomicValue expected) {
  count(address, kind);
  const HiddenFromCallgrind hidden;
  switch (kind.size) {
    case 1:
      return perform<std::uint8_t>(kind.operation, address, operand, expected);
    case 2:
      return perform<std::uint16_t>(kind.operation, address, operand, expected);
    case 4:
      return perform<std::uint32_t>(kind.operation, address, operand, expected);
    case 8:
      return perform<std::uint64_t>(kind.operation, address, operand, expected);
    default:
      return perform<AtomicValue>(kind.operation, address, operand, expected);
  }
}

void refrace_fence(int order) {
  ++tally.other_atomics;
  if (order == kStrongest) ++tally.irregular_atomics;
  const HiddenFromCallgrind hidden;
  __atomic_thread_fence(kStrongest);
}

// The others cost nothing, or next to it.
void refrace_barrier(Barrier barrier) {
  if (barrier == Barrier::Full) refrace_fence(kStrongest);
}
