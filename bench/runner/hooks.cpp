// The calls that ThreadSanitizer's compiler pass puts in the place of atomics. Each is counted, and
// then done in the strongest order, which is right whatever was asked for.
#include <cstdint>

#include "tally.hpp"

namespace {

using refrace::bench::tally;
constexpr int kStrongest = __ATOMIC_SEQ_CST;

using Word8 = std::uint8_t;
using Word16 = std::uint16_t;
using Word32 = std::uint32_t;
using Word64 = std::uint64_t;
using Word128 = __uint128_t;

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names
#define REFRACE_CHANGE(bits, name, builtin)                                          \
  Word##bits __tsan_atomic##bits##_##name(Word##bits* word, Word##bits value, int) { \
    ++tally.locking_atomics;                                                         \
    return builtin(word, value, kStrongest);                                         \
  }

#define REFRACE_HOOKS(bits)                                                                    \
  Word##bits __tsan_atomic##bits##_load(const Word##bits* word, int) {                         \
    ++tally.other_atomics;                                                                     \
    return __atomic_load_n(word, kStrongest);                                                  \
  }                                                                                            \
  void __tsan_atomic##bits##_store(Word##bits* word, Word##bits value, int order) {            \
    ++(order == kStrongest ? tally.locking_atomics : tally.other_atomics);                     \
    __atomic_store_n(word, value, kStrongest);                                                 \
  }                                                                                            \
  Word##bits __tsan_atomic##bits##_compare_exchange_val(Word##bits* word, Word##bits expected, \
                                                        Word##bits desired, int, int) {        \
    ++tally.locking_atomics;                                                                   \
    __atomic_compare_exchange_n(word, &expected, desired, false, kStrongest, kStrongest);      \
    return expected;                                                                           \
  }                                                                                            \
  REFRACE_CHANGE(bits, exchange, __atomic_exchange_n)                                          \
  REFRACE_CHANGE(bits, fetch_add, __atomic_fetch_add)                                          \
  REFRACE_CHANGE(bits, fetch_sub, __atomic_fetch_sub)                                          \
  REFRACE_CHANGE(bits, fetch_and, __atomic_fetch_and)                                          \
  REFRACE_CHANGE(bits, fetch_or, __atomic_fetch_or)                                            \
  REFRACE_CHANGE(bits, fetch_xor, __atomic_fetch_xor)                                          \
  REFRACE_CHANGE(bits, fetch_nand, __atomic_fetch_nand)
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
REFRACE_HOOKS(8)
REFRACE_HOOKS(16)
REFRACE_HOOKS(32)
REFRACE_HOOKS(64)
REFRACE_HOOKS(128)

void __tsan_atomic_thread_fence(int /*order*/) {
  ++tally.other_atomics;
  __atomic_thread_fence(kStrongest);
}

// It is no instruction, and the call alone holds the compiler back.
void __tsan_atomic_signal_fence(int /*order*/) {}

int refrace_fails_spuriously() { return 0; }
}
