// Concurrency Kit promises a bounded first-in, first-out ring for any number of producers and
// consumers. A slot that another producer has only reserved counts as taken, and a consumer reads
// its slot before it claims it.
#include "ck_calls.h"
#include "common.hpp"

struct CkRing {
  struct Shared {
    ~Shared() {
      while (dequeue()) continue;
      ring_free(pointers);
    }
    bool enqueue(Item item) {
      Item* box = new Item(std::move(item));
      if (ring_enqueue(pointers, box)) return true;
      delete box;
      return false;
    }
    std::optional<Item> dequeue() { return unboxed(ring_dequeue(pointers)); }

    ring* pointers = ring_new();
  };
  using Reference = references::Sequence<Item, RING_SLOTS - 1>;
  static constexpr bool speculative_reads = true;

  static void operations(refrace::Operations<CkRing>& op) {
    op("enqueue", &Shared::enqueue, &Reference::try_push).may_fail();
    op("dequeue", &Shared::dequeue, &Reference::pop_oldest);
  }
};
REFRACE_TARGET(CkRing, "ck-ring");
