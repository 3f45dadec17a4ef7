// The ways in which libraries write their assembly, and what is rightly left as it is.
#include <emmintrin.h>

#include "cases.hpp"

using std::uint32_t;
using std::uint64_t;

CASE(width_is_the_instructions, "x86_exchange8 compiler") {
  asm volatile("xchgq %0, %1" : "+m"(s.word<char>()), "+q"(s.a) : : "memory");
}

CASE(width_is_the_registers, "x86_add2") {
  auto old = static_cast<short>(s.a);
  asm volatile("lock\n\txadd %1, %0"
               : "=m"(s.word<short>()), "=r"(old)
               : "m"(s.word<short>()), "1"(old));
  s.a = old;
}

CASE(address_in_registers, "x86_load8 x86_add4 x86_store1 compiler") {
  asm volatile(
      "movq 8(%1), %0 # a comment; with more\n"
      "lock addl %k0, -4(%1,%2,8) /* another */; movb $0x7f, 1+2(%1)"
      : "=&r"(s.a)
      : "r"(&s.memory[1]), "r"(s.b % 2)
      : "memory");
}

CASE(address_from_an_operand, "x86_load4 x86_load8 x86_load8 compiler") {
  asm volatile("movl 4(%4), %k0; movq %H3, %1; movq %c5(%4), %2"
               : "=&r"(s.a), "=&r"(s.b), "=&r"(s.c)
               : "o"(s.memory[0]), "r"(s.memory), "i"(24)
               : "memory");
}

CASE(negative_constant, "x86_add8") {
  asm volatile("lock addq %1, %0" : "+m"(s.memory[2]) : "er"(-2));
}

CASE(floating_operand, "x86_load8") {
  double value = 0;
  asm volatile("movq %1, %0" : "=r"(value) : "m"(s.word<double>()));
  s.a = __builtin_bit_cast(uint64_t, value);
}

CASE(pair_of_registers, "x86_cas16") {
  __uint128_t value = 0;
  asm volatile("movq %%rbx, %%rax; movq %%rcx, %%rdx; lock; cmpxchg16b %1"
               : "=&A"(value)
               : "m"(s.word<__uint128_t>()));
  s.a = static_cast<uint64_t>(value);
  s.b = static_cast<uint64_t>(value >> 64);
}

CASE(result_in_memory_is_plain, "x86_sub4 write1") {
  asm volatile("lock decl %0; setz %1"
               : "+m"(s.word<int>()), "=rm"(*reinterpret_cast<bool*>(s.memory)));
}

CASE(local_beside_shared_memory, "x86_load8") {
  uint64_t local = s.a;
  asm volatile("movq %1, %%r9; addq %%r9, %0" : "+m"(local) : "m"(s.memory[2]) : "r9");
  s.a = local;
}

CASE(loop_of_exchanges, "x86_cas4( x86_cas4)?") {
  auto old = static_cast<uint32_t>(s.a);
  uint32_t next = 0;
  asm volatile(
      ".align 16\n1: mov %[bits], %[next]\n xor %%eax, %[next]\n"
      "lock; cmpxchgl %[next], %[word]\n jne 1b"
      : "+a"(old), [word] "+m"(s.word<uint32_t>()), [next] "=&r"(next)
      : [bits] "ir"(0x55));
  s.a = old;
}

CASE(increment_unless_zero, "x86_load4( x86_cas4)?") {
  asm volatile(
      "movl %0, %%eax\n.Lagain%=: test %%eax, %%eax; jz done%=\n"
      "leal 1(%%rax), %%edx; lock cmpxchg %%edx, %0; jnz .Lagain%=\ndone%=:"
      : "+m"(s.word<int>()), "=&a"(s.a)
      :
      : "edx");
}

CASE(spin_out_of_line, "x86_sub1( pause x86_store1 x86_sub1)?") {
  asm volatile(
      "1: lock; decb %0; js 2f\n"
      ".subsection 1\n2: rep; nop; movb $1, %0; jmp 1b\n.previous"
      : "+m"(s.word<char>()));
}

CASE(ticket_in_two_bytes, "x86_add2( x86_load1)?") {
  s.a = 0x100;
  asm volatile("lock xaddw %w0, %1; cmpb %h0, %b0; je 1f; movb %1, %h0\n1:"
               : "+Q"(s.a), "+m"(s.word<short>()));
}

CASE(lock_that_is_listed_in_a_table, "x86_add4") {
  asm volatile(
      ".pushsection .smp_locks,\"a\"\n.balign 4\n.long 671f - .\n.popsection\n"
      "671:\n\tlock; incl %0"
      : "+m"(s.word<int>()));
}

CASE(lock_as_a_byte, "x86_add4") { asm volatile(".byte 0xf0; incl %0" : "+m"(s.word<int>())); }

CASE(jump_to_a_label_of_the_function, "x86_sub8") {
  uint64_t old = 0;
  asm goto("movq %2, %1; lock subq %1, %0; jz %l[zero]; jc %l[borrowed]"
           : "+m"(s.memory[2]), "=&r"(old)
           : "r"(s.a)
           :
           : zero, borrowed);
  s.b = old;
  return;
zero:
  s.c = old;
  return;
borrowed:
  s.d = old;
}

CASE(store_and_a_lock_on_the_stack, "x86_store4 full compiler") {
  asm volatile("mov %k1, %0 ; lock ; orl $0,(%%rsp)" : "=m"(s.word<int>()) : "r"(s.a) : "memory");
}

CASE(fences_beside_accesses, "x86_store8 full acq_rel x86_load8") {
  asm volatile("movq %1, %0; mfence; lfence; movq %2, %1"
               : "=m"(s.memory[0]), "+r"(s.a)
               : "m"(s.memory[1]));
}

CASE(full_fences, "full full full full full") {
  char local = 0;
  asm volatile("mfence" ::: "memory");
  asm volatile("lock; addl $0, -4(%%rsp)" ::: "memory");
  asm volatile("lock; notb %0" : "+m"(local) : : "memory");
  asm volatile(".byte 0x0f, 0xae, 0xf0" ::: "memory");
  _mm_mfence();
}

CASE(lesser_fences, "acq_rel acq_rel acq_rel acq_rel acq_rel") {
  asm volatile("sfence" ::: "memory");
  asm volatile("" ::: "memory");
  asm volatile("# only a comment" ::: "memory");
  _mm_sfence();
  _mm_lfence();
}

CASE(pauses, "compiler pause pause pause") {
  asm volatile("pause" ::: "memory");
  asm volatile("rep; nop");
  _mm_pause();
}

CASE(operands_make_it_no_fence, "compiler compiler") {
  asm volatile("" : : "r,m"(s.a) : "memory");
  asm volatile("" : "+m"(s.memory[0]) : : "memory");
}

CASE(nothing_that_synchronises, "") {
  static unsigned control_word;
  uint64_t ignored = 0;
  asm volatile("rdtsc" : "=a"(ignored) : : "rdx");
  asm volatile("movq %%fs:0, %0" : "=r"(ignored));
  asm volatile("movq 8(%%rsp), %0" : "=r"(ignored));
  asm volatile("stmxcsr %0" : "=m"(control_word));
  asm volatile("prefetcht0 (%0)" : : "r"(s.memory));
  asm volatile("leaq 3(%0,%0,2), %0; bswap %0" : "+r"(s.a));
  asm volatile("imulq %1, %0" : "+r"(s.b) : "rm"(s.c));
}

CASE(unknown_instruction, "unread compiler") {
  asm volatile("imulq %1, %0" : "+r"(s.a) : "m"(s.memory[2]) : "memory");
}

CASE(unknown_instruction_after_a_known_one, "unread") {
  asm volatile("1: lock incq %1; jmp 2f; jmp 1b; 2: bswap %0" : "+r"(s.a), "+m"(s.memory[2]));
}

CASE(string_instruction, "unread compiler") {
  void* to = s.memory;
  uint64_t count = 3;
  asm volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(s.a) : "memory");
}

CASE(system_call, "unread") {
  constexpr uint64_t kGetpid = 39;
  s.a = kGetpid;
  asm volatile("syscall" : "+a"(s.a) : : "rcx", "r11");
}

CASE(register_that_is_the_compilers, "unread") {
  asm volatile("movq %%r12, %0; movq $0, %0" : "=m"(s.memory[2]));
}
