// The targets runtime-lockfree and runtime-spinlock, and their -shipped forms. They are one
// translation unit, so that the runtime's templates are compiled once.
#include "bridge_calls.hpp"
#include "class_calls.hpp"
#include "counter.hpp"
#include "holder_calls.hpp"
#include "mistake_calls.hpp"
#include "object_calls.hpp"
#include "ring.hpp"

// The C functions that need no root class, for the configuration under test.
// NOLINTBEGIN(bugprone-suspicious-include): they are compiled once for each configuration
#include "accessors.cpp"
#include "blocks.cpp"
#include "entry_points.cpp"
#include "monitors.cpp"
// NOLINTEND(bugprone-suspicious-include)

namespace under_test {

struct Counter {
  using Unowned = rt::Unowned<LowLimits>;

  rt::Strong<LowLimits> upgrade() const { return weak.load(); }
  rt::Weak<LowLimits> downgrade() const { return rt::Weak<LowLimits>(strong); }

  rt::Strong<LowLimits> strong =
      rt::Strong<LowLimits>::adopt(rt::Objects<LowLimits>::alloc(bare_class));
  rt::Weak<LowLimits> weak = downgrade();
};

struct AssociationLinks {
  using Strong = R::Strong;
  using Weak = R::Weak;

  static Strong make(Token token) { return Strong::make<Payload>(instance_class, token); }
  static Weak downgrade(const Strong& strong) { return Weak(strong); }
  static Strong upgrade(const Weak& weak) { return weak.load(); }
  static Strong next(const Strong& from) {
    return Strong::adopt(R::get_associated_retained(from.get(), nullptr));
  }
  static void set_next(const Strong& from, const Strong& to) {
    R::set_associated(from.get(), nullptr, to.get(), rt::Policy::Retain);
  }
};

struct ObjectRuntime {
  using Strong = R::Strong;
  using Weak = R::Weak;
  using Slot = R::Slot;
  using WeakSlot = R::Weak;
  struct Process {
    Instances instances;
    GuestClasses guests;
  };

  static constexpr bool keeps_on_self_move = true;
  static constexpr bool atomic_weak_load = true;
  static constexpr const char* lock_free =
      kClaimsLockFree
          ? "make clone move drop reset follow downgrade upgrade load store give clear exchange "
            "take "
            "load_weak store_weak clear_weak unique use_count set_associated remove_associated "
            "get_associated "
            "clone_many upgrade_many downgrade_many drop_many unown unowned_load try_retain state "
            "compare_exchange exchange_if exchange_if_empty load_weak_copied load_weak_moved"
          : "";

  static Strong make(Token token) { return Strong::make<Payload>(instance_class, token); }
  static Payload& payload(const Strong& strong) { return *payload_of(strong.get()); }
  static bool unique(Strong& strong) { return strong.is_unique(); }
  static long use_count(const Strong& strong) { return as_count(strong.retain_count()); }

  static Weak downgrade(const Strong& strong) { return Weak(strong); }
  static Strong upgrade(const Weak& weak) { return weak.load(); }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }
  static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) {
    return slot.compare_exchange(expected, desired);
  }

  static Strong load_weak(WeakSlot& slot) { return slot.load(); }
  static void store_weak(WeakSlot& slot, const Strong& value) { slot.store(value); }

  static void set_associated(const Strong& owner, const void* key, const Strong& value) {
    if (value) use_up_first_shortcut(as_owner(owner));
    R::set_associated(as_owner(owner), key, value.get(), rt::Policy::Retain);
  }
  static Strong get_associated(const Strong& owner, const void* key) {
    return Strong::adopt(R::get_associated_retained(as_owner(owner), key));
  }

  static void declare_extensions() {
    using refrace::detail::declare_cell;
    using refrace::detail::declare_handle;
    declare_calls<kObjectCalls>("objects");
    declare_calls<kPoolCalls>("pools");
    declare_handle<R::Unowned>("Unowned");
    declare_calls<kUnownedCalls>("unowned");
    declare_calls<kImmortalCalls>("immortals");
    declare_calls<kDestructorCalls>("destructors");
    declare_calls<kVariableCalls>("variables");
    declare_calls<kPolicyCalls>("policies");
    declare_calls<kExchanges<Slot, Strong>>("exchange_if");
    declare_calls<kMistakeCalls>("mistakes");
    declare_cell<Hierarchy>("Hierarchy");
    declare_calls<kClassCalls>("classes");
    declare_handle<CfReference>("CfReference");
    declare_calls<kBridgeCalls>("bridging");
    LimitCalls<Counter>::declare();
    declare_calls<kCompiledClaimCalls>("compiled_claims");
    declare_cell<Holder>("Holder");
    declare_calls<kHolderCalls>("holders");
    Ring<AssociationLinks>::declare();
  }

 private:
  // In both variants an immortal's associations are under a lock.
  static Object* as_owner(const Strong& owner) {
    if (R::is_immortal(owner.get())) refrace_runtime_may_wait();
    return owner.get();
  }
};

}  // namespace under_test

REFRACE_TARGET(under_test::ObjectRuntime, under_test::kRuntimeName);
