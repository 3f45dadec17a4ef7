// A small correct pointer, and a macro for each way to make it worse.
#include <cstdlib>
#include <refrace/target.hpp>

#ifndef NOPS
#define NOPS 0
#endif

struct Node : refrace::Payload {
  using Payload::Payload;
  int owners = 1;
  int retains = 0;
};

inline void retain(Node* node) {
  __asm__ volatile(".rept %c0; nop; .endr" : : "i"(NOPS));
#ifdef ADD_ATOMIC
  __atomic_fetch_add(&node->retains, 1, __ATOMIC_RELAXED);
#endif
#ifdef ADD_LOAD
  refrace::bench::keep(__atomic_load_n(&node->retains, __ATOMIC_RELAXED));
#endif
#ifdef ADD_ALLOCATION
  void* volatile block = std::malloc(1);
  std::free(block);
#endif
#ifdef ADD_CRASH
  std::abort();
#endif
  // Relaxed: a new owner is made by an old one.
  __atomic_fetch_add(&node->owners, 1, __ATOMIC_RELAXED);
}

inline void release(Node* node) {
  // Acquire and release: pairs with itself in every other owner.
  if (__atomic_fetch_sub(&node->owners, 1, __ATOMIC_ACQ_REL) == 1) delete node;
}

struct Slowed {
  using Strong = refrace::Handle<Node, retain, release>;
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
#ifndef NO_COUNT
  static long use_count(const Strong& strong) {
    return __atomic_load_n(&strong->owners, __ATOMIC_RELAXED);
  }
#endif
};
REFRACE_TARGET(Slowed, "slowed");
