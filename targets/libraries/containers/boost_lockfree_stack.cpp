// Boost.Lockfree promises a lock-free stack for any number of writers and readers, and that it was
// empty at some point of an empty() that says so. A pop reads the link of a node that may be in
// reuse.
#include <boost/lockfree/stack.hpp>

#include "common.hpp"

struct BoostStack {
  struct Shared : boost::lockfree::stack<Item> {
    Shared() : stack(1) {}
  };
  using Reference = references::Sequence<Item>;
  static constexpr bool speculative_reads = true;

  static bool push(Shared& s, const Item& item) { return s.push(item); }
  static std::optional<Item> pop(Shared& s) {
    return filled_by<Item>([&](Item& item) { return s.pop(item); });
  }
  static bool empty(Shared& s) { return s.empty(); }

  static void operations(refrace::Operations<BoostStack>& op) {
    op("push", push, &Reference::try_push).lock_free();
    op("pop", pop, &Reference::pop_newest).lock_free();
    op("empty", empty, [](Reference& r) { return r.values.empty(); });
  }
};
REFRACE_TARGET(BoostStack, "boost-lockfree-stack");
