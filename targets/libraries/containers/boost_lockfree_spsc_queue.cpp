// Boost.Lockfree promises a wait-free ring for one writer and one reader. Of a batch, it pushes as
// many as there was room for when it looked, which may be fewer than when they appear.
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
  static bool pushed(Reference& r, std::size_t count, const std::vector<Item>& items) {
    if (count == 0) return items.empty() || r.room() == 0;
    if (count > items.size() || count > r.room()) return false;
    for (std::size_t i = 0; i < count; ++i) r.push(items[i]);
    return true;
  }
  static std::optional<Item> pop(Shared& q) {
    return filled_by<Item>([&](Item& item) { return q.pop(item); });
  }

  static void operations(refrace::Operations<BoostSpscQueue>& op) {
    op("push", push, &Reference::try_push).one_thread("writer").lock_free();
    op("push_many", push_many).accepts(pushed).one_thread("writer").lock_free();
    op("pop", pop, &Reference::pop_oldest).one_thread("reader").lock_free();
  }
};
REFRACE_TARGET(BoostSpscQueue, "boost-lockfree-spsc-queue");
