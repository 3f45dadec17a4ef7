// xenium promises that michael_scott_queue is unbounded and lock-free, for any number of producers
// and consumers.
#include <xenium/michael_scott_queue.hpp>

#include "common.hpp"
#include "xenium_reclaimer.hpp"

struct XeniumQueue {
  using Shared = xenium::michael_scott_queue<Item, EagerReclaimer>;
  using Reference = references::Sequence<Item>;

  static std::optional<Item> try_pop(Shared& q) {
    return filled_by<Item>([&](Item& item) { return q.try_pop(item); });
  }

  static void operations(refrace::Operations<XeniumQueue>& op) {
    op("push", &Shared::push, &Reference::push).lock_free();
    op("try_pop", try_pop, &Reference::pop_oldest).lock_free();
  }
};
REFRACE_TARGET(XeniumQueue, "xenium-queue");
