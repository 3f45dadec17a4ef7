// Boost.Lockfree promises a wait-free ring for one writer and one reader. Of a batch, it pushes as
// many as there is room for.
#include <boost/lockfree/spsc_queue.hpp>

#include "common.hpp"

struct BoostSpscQueue {
  static constexpr std::size_t kCapacity = 3;
  using Shared = boost::lockfree::spsc_queue<Item, boost::lockfree::capacity<kCapacity>>;
  using Reference = references::Sequence<Item, kCapacity>;

  static bool push(Shared& q, const Item& item) { return q.push(item); }
  static std::size_t push_many(Shared& q, const std::vector<Item>& items) {
    return q.push(items.data(), items.size());
  }
  static std::size_t push_what_fits(Reference& r, const std::vector<Item>& items) {
    std::size_t pushed = 0;
    while (pushed < items.size() && r.try_push(items[pushed])) ++pushed;
    return pushed;
  }
  static std::optional<Item> pop(Shared& q) {
    return filled_by<Item>([&](Item& item) { return q.pop(item); });
  }

  static void operations(refrace::Operations<BoostSpscQueue>& op) {
    op("push", push, &Reference::try_push).one_thread("writer").lock_free();
    op("push_many", push_many, push_what_fits).one_thread("writer").lock_free();
    op("pop", pop, &Reference::pop_oldest).one_thread("reader").lock_free();
  }
};
REFRACE_TARGET(BoostSpscQueue, "boost-lockfree-spsc-queue");
