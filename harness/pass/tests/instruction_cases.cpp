// Each instruction that the pass reads, at each size, with all the flags that it defines.
#include "cases.hpp"

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and parts of an asm
#define ALL_BUT_OVERFLOW \
  "=@ccz"(s.flags[0]), "=@ccs"(s.flags[1]), "=@ccp"(s.flags[2]), "=@ccc"(s.flags[3])
#define ALL_FLAGS ALL_BUT_OVERFLOW, "=@cco"(s.flags[4])

// `mnemonic` gets the size's suffix, and is followed by `before`, a register of that size and
// `after`. %0 is the memory. The flags are known beforehand, for those that keep or read them.
#define SIZED(name, T, size, suffix, reg, mnemonic, operands, events)   \
  CASE(name##size, events) {                                            \
    asm volatile("cmpq %1, %2\n\t" mnemonic suffix " " operands(reg)    \
                 : "+m"(s.word<T>()), "+a"(s.a), "+q"(s.b), ALL_FLAGS); \
  }
#define EACH_SIZE(name, mnemonic, operands, first, second)                        \
  SIZED(name, uint8_t, 1, "b", "%b2", mnemonic, operands, first "1" second("1"))  \
  SIZED(name, uint16_t, 2, "w", "%w2", mnemonic, operands, first "2" second("2")) \
  SIZED(name, uint32_t, 4, "l", "%k2", mnemonic, operands, first "4" second("4")) \
  SIZED(name, uint64_t, 8, "q", "%q2", mnemonic, operands, first "8" second("8"))
#define TO_MEMORY(reg) reg ", %0"
#define FROM_MEMORY(reg) "%0, " reg
#define ON_MEMORY(reg) "%0"
#define SMALL_TO_MEMORY(reg) "$-3, %0"
#define ALONE(size)
#define THEN_STORE(size) " x86_store" size
#define THEN_END(size) " x86_end" size

#define LOCKED_OR_NOT(name, operands, event)                              \
  EACH_SIZE(locked_##name, "lock; " #name, operands, "x86_" event, ALONE) \
  EACH_SIZE(unlocked_##name, #name, operands, "x86_load", THEN_STORE)

// A bit's number may lie before the word, or after it.
#define BIT(name, T, size, mnemonic, events)              \
  CASE(name##size, events) {                              \
    const T bit = static_cast<T>(s.a % 256 - 128);        \
    asm volatile(mnemonic " %2, %0"                       \
                 : "+m"(s.memory[2]), "=@ccc"(s.flags[0]) \
                 : "r"(bit)                               \
                 : "memory");                             \
  }
#define EACH_BIT_SIZE(name, mnemonic, event)                      \
  BIT(name, uint16_t, 2, mnemonic "w", "x86_" event "2 compiler") \
  BIT(name, uint32_t, 4, mnemonic "l", "x86_" event "4 compiler") \
  BIT(name, uint64_t, 8, mnemonic "q", "x86_" event "8 compiler")

#define SHIFT(name)                                                                           \
  CASE(name##_by_one, "x86_load4") {                                                          \
    asm volatile("addl %1, %k0; " #name "l %k0" : "+r"(s.a), "+m"(s.word<int>()), ALL_FLAGS); \
  }                                                                                           \
  CASE(name##_by_five, "x86_load2") {                                                         \
    asm volatile("addw %1, %w0; " #name "w $5, %w0"                                           \
                 : "+r"(s.a), "+m"(s.word<short>()), ALL_BUT_OVERFLOW);                       \
  }

#define CONDITION(name)                                                                \
  CASE(condition_##name, "x86_load8") {                                                \
    asm volatile("cmpq %4, %5; set" #name " %0; cmov" #name "l %k4, %k2; j" #name      \
                 " 1f\n"                                                               \
                 "notq %3\n1:"                                                         \
                 : "=&q"(s.flags[0]), "=@cc" #name(s.flags[1]), "+&r"(s.b), "+&r"(s.c) \
                 : "r"(s.a), "m"(s.memory[2]));                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

LOCKED_OR_NOT(add, TO_MEMORY, "add")
LOCKED_OR_NOT(sub, TO_MEMORY, "sub")
LOCKED_OR_NOT(adc, TO_MEMORY, "add")
LOCKED_OR_NOT(sbb, TO_MEMORY, "sub")
LOCKED_OR_NOT(and, TO_MEMORY, "and")
LOCKED_OR_NOT(or, TO_MEMORY, "or")
LOCKED_OR_NOT(xor, TO_MEMORY, "xor")
LOCKED_OR_NOT(inc, ON_MEMORY, "add")
LOCKED_OR_NOT(dec, ON_MEMORY, "sub")
LOCKED_OR_NOT(not, ON_MEMORY, "xor")
LOCKED_OR_NOT(xadd, TO_MEMORY, "add")
LOCKED_OR_NOT(cmpxchg, TO_MEMORY, "cas")
EACH_SIZE(locked_neg, "lock neg", ON_MEMORY, "x86_begin", THEN_END)
EACH_SIZE(unlocked_neg, "neg", ON_MEMORY, "x86_load", THEN_STORE)
EACH_SIZE(add_of_a_constant, "lock add", SMALL_TO_MEMORY, "x86_add", ALONE)
EACH_SIZE(xchg_to, "xchg", TO_MEMORY, "x86_exchange", ALONE)
EACH_SIZE(xchg_from, "xchg", FROM_MEMORY, "x86_exchange", ALONE)
EACH_SIZE(store, "mov", TO_MEMORY, "x86_store", ALONE)
EACH_SIZE(store_of_a_constant, "mov", SMALL_TO_MEMORY, "x86_store", ALONE)
EACH_SIZE(load, "mov", FROM_MEMORY, "x86_load", ALONE)
EACH_SIZE(sub_from, "sub", FROM_MEMORY, "x86_load", ALONE)
EACH_SIZE(compare, "cmp", TO_MEMORY, "x86_load", ALONE)
EACH_SIZE(test, "test", TO_MEMORY, "x86_load", ALONE)

EACH_BIT_SIZE(bit_test, "bt", "load")
EACH_BIT_SIZE(bit_set, "lock bts", "or")
EACH_BIT_SIZE(bit_reset, "lock btr", "and")
EACH_BIT_SIZE(bit_flip, "lock btc", "xor")

SHIFT(shl)
SHIFT(shr)
SHIFT(sar)
SHIFT(rol)
SHIFT(ror)

CONDITION(a)
CONDITION(ae)
CONDITION(b)
CONDITION(be)
CONDITION(c)
CONDITION(e)
CONDITION(g)
CONDITION(ge)
CONDITION(l)
CONDITION(le)
CONDITION(na)
CONDITION(nae)
CONDITION(nb)
CONDITION(nbe)
CONDITION(nc)
CONDITION(ne)
CONDITION(ng)
CONDITION(nge)
CONDITION(nl)
CONDITION(nle)
CONDITION(no)
CONDITION(np)
CONDITION(ns)
CONDITION(nz)
CONDITION(o)
CONDITION(p)
CONDITION(s)
CONDITION(z)

CASE(locked_negation, "x86_begin4 x86_end4") { asm volatile("lock negl %0" : "+m"(s.word<int>())); }

CASE(bit_by_a_constant_wraps, "x86_or4") {
  asm volatile("lock btsl %2, %0" : "+m"(s.word<int>()), "=@ccc"(s.flags[0]) : "Nr"(37));
}

CASE(widening_loads, "x86_load1 x86_load2 x86_load1 x86_load4") {
  asm volatile("movzbl %4, %k0; movzwq %4, %1; movsbw %4, %w2; movslq %4, %3"
               : "+&r"(s.a), "+&r"(s.b), "+&r"(s.c), "+&r"(s.d)
               : "m"(s.memory[2]));
}

CASE(exchange_of_two_halves, "x86_cas8") {
  asm volatile("lock cmpxchg8b %0"
               : "+m"(s.memory[2]), "+a"(s.a), "+d"(s.d), "=@ccz"(s.flags[0])
               : "b"(s.b), "c"(s.c));
}

CASE(exchange_of_two_words, "x86_cas16") {
  asm volatile("lock cmpxchg16b %0; sete %3"
               : "+m"(s.word<__uint128_t>()), "+a"(s.a), "+d"(s.d), "=qm"(s.flags[0])
               : "b"(s.b), "c"(s.c));
}

CASE(vector_moves, "x86_load16 x86_store8 x86_store16") {
  using Vector [[gnu::vector_size(16)]] = long long;
  Vector both;
  asm volatile("movdqa %1, %0" : "=x"(both) : "m"(s.word<Vector>()));
  asm volatile("movq %1, %0" : "=m"(s.a) : "x"(both));
  asm volatile("movaps %1, %0" : "=m"(*reinterpret_cast<Vector*>(s.memory)) : "x"(both));
}
