// A correct pointer whose use_count() a macro takes away, or slows down.
#include "intrusive.hpp"

namespace {

struct Count {
  int owners = 1;

  // Relaxed: a new owner is made by an old one.
  void add() { __atomic_fetch_add(&owners, 1, __ATOMIC_RELAXED); }
  // Acquire and release: pairs with itself in every other owner.
  bool remove() { return __atomic_fetch_sub(&owners, 1, __ATOMIC_ACQ_REL) == 1; }
};

struct Costly : Intrusive<Count> {
#ifndef NO_COUNT
  // Relaxed: compared only at rest.
  static long use_count(const Strong& strong) {
#ifdef SLOW_COUNT
    if (__atomic_load_n(&strong->count.owners, __ATOMIC_RELAXED) == 0) std::abort();
#endif
    return __atomic_load_n(&strong->count.owners, __ATOMIC_RELAXED);
  }
#endif
};

}  // namespace

REFRACE_TARGET(Costly, "costly");
