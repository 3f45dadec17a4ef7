// The targets arc-lockfree and arc-spinlock.
#include <refrace/runtime/arc.hpp>
#include <refrace/target.hpp>

#include "config.hpp"

namespace under_test {

struct Arcs {
  using Strong = rt::Arc<refrace::Payload, Variant>;
  using Weak = Strong::Weak;
  using Slot = rt::ArcSlot<refrace::Payload, Variant>;

  // Not `downgrade`, which waits while `get_mut` has the weak count locked.
  static constexpr const char* lock_free =
      Variant::kLockFree ? "make clone move drop reset follow upgrade load store give clear "
                           "exchange take unique use_count clone_many upgrade_many drop_many"
                         : "";

  static Strong make(refrace::Token token) { return Strong::make(token); }
  static bool unique(Strong& strong) { return strong.get_mut() != nullptr; }
  static long use_count(const Strong& strong) { return static_cast<long>(strong.strong_count()); }

  static Weak downgrade(const Strong& strong) { return strong.downgrade(); }
  static Strong upgrade(const Weak& weak) { return weak.upgrade(); }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }
};

}  // namespace under_test

REFRACE_TARGET(under_test::Arcs, under_test::Variant::kLockFree ? "arc-lockfree" : "arc-spinlock");
