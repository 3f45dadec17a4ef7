// The targets arc-lockfree and arc-spinlock.
#include "shared_value.hpp"

namespace under_test {

struct Arcs : SharedAdapter<rt::detail::ArcCounts> {
  using Slot = rt::ArcSlot<Value<rt::detail::ArcCounts<Config>>, Config>;

  // Not `downgrade`, which waits while `get_mut` has the weak count locked.
  static constexpr const char* lock_free = kClaimsLockFree
                                               ? "make clone move drop reset follow upgrade load "
                                                 "store give clear exchange take unique use_count "
                                                 "clone_many upgrade_many drop_many exchange_if "
                                                 "exchange_if_empty make_mut try_unwrap into_inner "
                                                 "weak_count strong_count compare_exchange"
                                               : "";

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }
  static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) {
    return slot.compare_exchange(expected, desired);
  }

  static void declare_extensions() {
    SharedAdapter::declare_extensions();
    declare_calls<kExchanges<Slot, Strong>>("exchange_if");
  }
};

}  // namespace under_test

REFRACE_TARGET(under_test::Arcs, under_test::Config::kLockFree ? "arc-lockfree" : "arc-spinlock");
