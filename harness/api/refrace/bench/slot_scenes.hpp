// The operations for an adapter that compares and exchanges, or has guards or aliases.
#pragma once

#include <refrace/bench/declare.hpp>
#include <refrace/detail/bind_further.hpp>

namespace refrace::bench {

// `Base` is Scenes<A>, for its helpers.
template <class A, class Base>
struct SlotScenes {
  using Strong = typename A::Strong;

  // One update: the attempts until one stores. Alone, that is the first.
  template <bool Weak>
  struct CompareExchange : Base::TwoValues {
    Common<typename A::Slot> slot;
    Strong expected;
    void operator()() {
      Strong& desired = this->values[this->turn ^= 1];
      while (!detail::compare_and_exchange<A, Weak>(*slot, expected, &desired, false)) {
      }
      expected = desired;
    }
  };

  struct FullSlot {
    Common<typename A::Slot> slot;
    FullSlot() { A::store(*slot, Base::make()); }
  };

  struct Protect : FullSlot {
    void operator()() {
      const typename A::Guard guard = A::protect(*this->slot);
      keep(A::guarded(guard));
    }
  };

  struct PromoteDrop : FullSlot {
    // The guard ends before the drop, which may be a write.
    Strong promoted() {
      const typename A::Guard guard = A::protect(*this->slot);
      return A::promote(guard);
    }
    void operator()() { Base::use(promoted()); }
  };

  struct AliasDrop {
    Strong object = Base::make();
    void operator()() { Base::use(A::alias(object)); }
  };

  static void declare_all() {
    if constexpr (detail::names_compare_exchange<A>) {
      declare<CompareExchange<false>>("compare_exchange");
    }
    if constexpr (detail::names_compare_exchange_weak<A>) {
      declare<CompareExchange<true>>("compare_exchange_weak");
    }
    if constexpr (detail::names_protect<A>) declare<Protect>("protect_unprotect");
    if constexpr (detail::names_promote<A>) declare<PromoteDrop>("protect_promote_drop");
    if constexpr (detail::names_alias<A>) declare<AliasDrop>("alias_drop");
  }
};

}  // namespace refrace::bench
