// The part of a litmus test that is compiled with the pass.
#include "litmus.hpp"

namespace refrace::test {

int with_built_ins(const Instruction& instruction, int* memory) {
  int* at = memory + instruction.location;
  const int order = static_cast<int>(instruction.order);
  int seen = instruction.expected;
  switch (instruction.kind) {
    case Kind::Load:
      return __atomic_load_n(at, order);
    case Kind::Exchange:
      return __atomic_exchange_n(at, instruction.value, order);
    case Kind::Cas:
      __atomic_compare_exchange_n(at, &seen, instruction.value, false, order, __ATOMIC_RELAXED);
      return seen;
    case Kind::Store:
      __atomic_store_n(at, instruction.value, order);
      break;
    case Kind::Fence:
      __atomic_thread_fence(order);
  }
  return -1;
}

#ifdef __x86_64__
int with_assembly(const Instruction& instruction, int* memory) {
  int& word = memory[instruction.location];
  int value = instruction.value;
  int seen = instruction.expected;
  switch (instruction.kind) {
    case Kind::Load:
      asm volatile("movl %1, %0" : "=r"(seen) : "m"(word));
      return seen;
    case Kind::Exchange:
      asm volatile("xchgl %0, %1" : "+r"(value), "+m"(word));
      return value;
    case Kind::Cas:
      asm volatile("lock; cmpxchgl %2, %1" : "+a"(seen), "+m"(word) : "r"(value) : "cc");
      return seen;
    case Kind::Store:
      asm volatile("movl %1, %0" : "=m"(word) : "r"(value));
      break;
    case Kind::Fence:
      asm volatile("mfence" ::: "memory");
  }
  return -1;
}
#endif

int with_volatile(const Instruction& instruction, int* memory) {
  volatile int* word = memory + instruction.location;
  switch (instruction.kind) {
    case Kind::Load:
      return *word;
    case Kind::Exchange:
      return __sync_lock_test_and_set(word, instruction.value);
    case Kind::Cas:
      return __sync_val_compare_and_swap(word, instruction.expected, instruction.value);
    case Kind::Store:
      *word = instruction.value;
      break;
    case Kind::Fence:
      __sync_synchronize();
  }
  return -1;
}

}  // namespace refrace::test
