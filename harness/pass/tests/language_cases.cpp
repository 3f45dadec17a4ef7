// Atomic, volatile and plain accesses, and calls.
#include <unistd.h>

#include <cstring>
#include <new>

#include "cases.hpp"

using std::uint16_t;
using std::uint32_t;
using std::uint64_t;

CASE(loads_and_stores, "load1:relaxed load2:acquire store4:release store8:seq_cst") {
  s.a = __atomic_load_n(&s.word<unsigned char>(), __ATOMIC_RELAXED);
  s.b = __atomic_load_n(&s.word<uint16_t>(), __ATOMIC_CONSUME);
  __atomic_store_n(&s.word<uint32_t>(), s.c, __ATOMIC_RELEASE);
  __atomic_store_n(&s.memory[0], s.d, __ATOMIC_SEQ_CST);
}

CASE(updates,
     "exchange8:acq_rel add4:relaxed sub2:release and8:acquire or8:seq_cst xor8:relaxed "
     "nand8:relaxed") {
  s.a = __atomic_exchange_n(&s.memory[0], s.a, __ATOMIC_ACQ_REL);
  s.b = __atomic_add_fetch(&s.word<uint32_t>(), s.b, __ATOMIC_RELAXED);
  s.c = __atomic_fetch_sub(&s.word<uint16_t>(), s.c, __ATOMIC_RELEASE);
  s.d = __atomic_fetch_and(&s.memory[1], s.d, __ATOMIC_ACQUIRE);
  s.a = __sync_fetch_and_or(&s.memory[1], s.a);
  s.b = __atomic_fetch_xor(&s.memory[3], s.b, __ATOMIC_RELAXED);
  s.c = __atomic_fetch_nand(&s.memory[3], s.c, __ATOMIC_RELAXED);
}

CASE(other_updates, "begin4:acquire end4:acquire begin8:relaxed end8:relaxed") {
  s.a = __atomic_fetch_max(&s.word<int>(), static_cast<int>(s.a), __ATOMIC_ACQUIRE);
  __atomic_fetch_add(reinterpret_cast<double*>(s.memory), 0.5, __ATOMIC_RELAXED);
}

CASE(strong_exchange_of_a_pointer, "cas8:release:relaxed") {
  void* expected = reinterpret_cast<void*>(s.a);
  s.flags[0] = __atomic_compare_exchange_n(&s.word<void*>(), &expected, nullptr, false,
                                           __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  s.a = reinterpret_cast<uint64_t>(expected);
}

CASE(weak_exchange, "weak cas8:acq_rel:acquire") {
  s.flags[0] = __atomic_compare_exchange_n(&s.memory[2], &s.a, s.b, true, __ATOMIC_ACQ_REL,
                                           __ATOMIC_ACQUIRE);
}

CASE(two_words, "load16:acquire add16:seq_cst") {
  const __uint128_t seen = __atomic_load_n(&s.word<__uint128_t>(), __ATOMIC_ACQUIRE);
  s.a = __sync_fetch_and_add(&s.word<__uint128_t>(), seen) >> 64;
}

CASE(fences, "fence:acquire add8:relaxed compiler") {
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  __atomic_fetch_add(s.memory, 1, __ATOMIC_RELAXED);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

CASE(volatile_and_atomic, "load4:relaxed") {
  s.a = __atomic_load_n(&s.word<volatile int>(), __ATOMIC_RELAXED);
}

CASE(volatile_copy, "volatile_load2 volatile_store8") {
  *static_cast<volatile uint64_t*>(s.memory) = s.word<volatile uint16_t>() + 1;
}

CASE(volatile_count, "volatile_store4 volatile_load4 volatile_store4_again") {
  volatile int* count = &s.word<int>();
  *count = static_cast<short>(s.a);
  *count = *count + 1;
}

CASE(volatile_local, "") {
  volatile uint64_t local = s.a;
  local = local + 1;
  s.a = local;
}

CASE(volatile_of_two_words, "volatile_load8 volatile_load8 volatile_store8 volatile_store8") {
  const __uint128_t both = s.word<volatile __uint128_t>();
  s.a = static_cast<uint64_t>(both >> 64) - static_cast<uint64_t>(both);
  s.word<volatile __uint128_t>() = __uint128_t{s.b} * s.c;
}

static void barrier() { asm volatile("" ::: "memory"); }

static uint64_t load_once(const uint64_t* word) {
  barrier();
  const uint64_t value = word[0];
  barrier();
  return value;
}

CASE(lone_access, "acq_rel volatile_load8 acq_rel") { s.a = load_once(s.memory); }

CASE(two_accesses, "acq_rel read8 write8 acq_rel") {
  barrier();
  s.memory[0] = s.memory[1];
  barrier();
}

static void lock(uint64_t* word) {
  __atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE);
  barrier();
}

static void unlock(uint64_t* word) {
  barrier();
  __atomic_store_n(word, 0, __ATOMIC_RELEASE);
}

CASE(critical_section, "exchange8:acquire acq_rel write8 acq_rel store8:release") {
  lock(&s.memory[0]);
  s.memory[1] = 1;
  unlock(&s.memory[0]);
}

CASE(access_between_real_fences, "full volatile_store8 full") {
  asm volatile("mfence" ::: "memory");
  s.memory[1] = 1;
  asm volatile("mfence" ::: "memory");
}

CASE(write_stands_for_the_read, "write8") { s.memory[0] += 3; }

CASE(read_before_a_fence_stays, "read8 fence:acquire write8") {
  const uint64_t old = s.memory[0];
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  s.memory[0] = old + 3;
}

CASE(blocks, "read1[1-4] write1[1-4] read1[1-4] read1[1-4] write1[1-4]") {
  const std::size_t size = 11 + s.a % 4;
  std::memcpy(&s.memory[0], &s.memory[2], size);
  s.flags[0] = std::memcmp(&s.memory[1], &s.memory[2], size) < 0;
  std::memset(&s.memory[1], 1, size);
}

CASE(strings, "write1 string0 string1:5 string7:9") {
  auto* text = reinterpret_cast<char*>(s.memory);
  text[31] = '\0';
  s.a = std::strlen(text);
  s.flags[0] = std::strncmp(text, text + 8, 5) < 0;
  s.flags[1] = std::memchr(text, static_cast<char>(s.b), 9) != nullptr;
}

CASE(call_of_another_file, "call compiler") { s.a = getpid(); }

[[gnu::naked]] static uint64_t naked_load(const uint64_t*) { asm("movq (%rdi), %rax; ret"); }

CASE(call_of_a_naked_function, "call compiler") { s.a = naked_load(s.memory); }

CASE(call_through_a_pointer, "call write8 compiler") {
  void (*volatile clear)(uint64_t&) = [](uint64_t& word) { word = 0; };
  clear(s.memory[0]);
}

namespace {

struct Shape {
  virtual int corners() const { return 0; }
};

[[gnu::noinline]] void build_shape(void* place) {
  new (place) Shape;
  asm volatile("" : : "m"(*static_cast<char*>(place)));
}

[[clang::no_sanitize("thread")]] uint64_t peek(const uint64_t* word) { return *word; }

}  // namespace

CASE(same_vptr_is_no_write, "write8 write8") {
  build_shape(s.memory);
  build_shape(s.memory);
  s.memory[0] = 0;
}

CASE(exempt_function, "write8") { s.memory[1] = peek(s.memory); }

CASE(load_that_is_never_reached, "") {
  const uint64_t& word = s.memory[0];
  volatile bool never = false;
  s.a = never ? word : 1;
}
