// Boost.Lockfree promises a lock-free queue for any number of writers and readers. Its elements
// must be trivial, since a pop copies one from a node that may be in reuse.
#include <boost/lockfree/queue.hpp>

#include "common.hpp"

struct BoostQueue {
  struct Shared : boost::lockfree::queue<int> {
    Shared() : queue(1) {}
  };
  using Reference = references::Sequence<int>;
  static constexpr bool speculative_reads = true;

  static bool push(Shared& q, Number number) { return q.push(number); }
  static std::optional<int> pop(Shared& q) {
    return filled_by<int>([&](int& number) { return q.pop(number); });
  }

  static void operations(refrace::Operations<BoostQueue>& op) {
    op("push", push, &Reference::try_push).lock_free();
    op("pop", pop, &Reference::pop_oldest).lock_free();
  }
};
REFRACE_TARGET(BoostQueue, "boost-lockfree-queue");
