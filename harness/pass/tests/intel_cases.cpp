// Compiled with -masm=intel.
#include "cases.hpp"

CASE(intel_update, "x86_add8") {
  asm volatile("lock xadd %0, %1" : "+m"(s.memory[2]), "+r"(s.a), "=@ccc"(s.flags[0]));
}

CASE(intel_sizes, "x86_add1 x86_sub2 x86_or4 x86_xor8 compiler") {
  asm volatile(
      "lock inc byte ptr [%0]; lock sub WORD PTR [%0 + 2], 5\n"
      "lock or dword ptr 4[%0], %1; lock not qword ptr [%0 + %2*8 - 8]"
      :
      : "r"(&s.memory[1]), "i"(0x11), "r"(s.a % 3)
      : "memory");
}

CASE(intel_widening, "x86_load1 x86_load4 compiler") {
  asm volatile("movzx %k0, byte ptr [%2]; movsxd %1, dword ptr [%2]"
               : "=&r"(s.a), "=&r"(s.b)
               : "r"(s.memory)
               : "memory");
}

CASE(intel_loop, "x86_cas8( x86_cas8)?") {
  asm volatile("again%=: lea rcx, [rax + rax*2 + 1]; lock cmpxchg %0, rcx; jne again%="
               : "+m"(s.memory[2]), "+a"(s.a)
               :
               : "rcx");
}

CASE(either_dialect, "x86_store8") {
  asm volatile("mov{q} {%1, %0|%0, %1}" : "=m"(s.memory[2]) : "r"(s.a));
}

CASE(intel_fence_on_the_stack, "full") { asm volatile("lock or dword ptr [rsp], 0" ::: "memory"); }

CASE(intel_thread_pointer, "") { asm volatile("mov %0, qword ptr fs:[0]" : "=r"(s.a)); }
