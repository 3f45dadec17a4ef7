// The members for what a library offers beyond counting: `this` in a destructor, unwinding,
// conversions, and waiting on a slot.
#pragma once

#include <refrace/detail/bind.hpp>
#include <refrace/detail/bind_compare_exchange.hpp>
#include <refrace/detail/bind_guards.hpp>

namespace refrace::detail {

REFRACE_FIND_FUNCTION(retain_this, std::declval<Payload&>());
REFRACE_FIND_FUNCTION(weak_this, std::declval<Payload&>());
REFRACE_FIND_FUNCTION(store_weak_this, std::declval<typename A::WeakSlot&>(),
                      std::declval<Payload&>());
REFRACE_FIND_FUNCTION(drop_throwing, a_strong_value<A>());
REFRACE_FIND_FUNCTION(upgrade_converted, std::declval<const typename A::Weak&>());
REFRACE_FIND_FUNCTION(alias, a_strong<A>());
REFRACE_FIND_FUNCTION(wait, std::declval<typename A::Slot&>(), a_strong<A>());
REFRACE_FIND_FUNCTION(notify, std::declval<typename A::Slot&>());

template <class A>
using WeakFromThis = std::enable_if_t<std::is_convertible_v<Call_weak_this<A>, typename A::Weak>>;
template <class A>
using PointeeAddress = decltype(&*a_strong<A>());

template <class A, class Strong>
void bind_this() {
  constexpr bool kRetains = fits<Call_retain_this, A, Strong>;
  constexpr bool kWeakens = fits<WeakFromThis, A>;
  constexpr bool kStores = fits<Call_store_weak_this, A>;
  static_assert(kRetains || !names_retain_this<A>,
                "refrace: `retain_this` must be: static Strong retain_this(refrace::Payload&)");
  static_assert(kWeakens || !names_weak_this<A>,
                "refrace: `weak_this` must be: static Weak weak_this(refrace::Payload&)");
  static_assert(kStores || !names_store_weak_this<A>,
                "refrace: `store_weak_this` must be: static void store_weak_this(WeakSlot&, "
                "refrace::Payload&)");
  if constexpr (kRetains) {
    declare("retain_this", [](void* payload) {
      [[maybe_unused]] const Strong brief = A::retain_this(as<Payload>(payload));
    });
  }
  if constexpr (kWeakens) {
    declare("weak_this", [](Destination to, void* payload) {
      using Weak = typename A::Weak;
      put<Weak>(to, [payload]() -> Weak { return A::weak_this(as<Payload>(payload)); });
    });
  }
  if constexpr (kStores) {
    declare("store_weak_this", [](void* slot, void* payload) {
      static_cast<void>(A::store_weak_this(as<typename A::WeakSlot>(slot), as<Payload>(payload)));
    });
  }
}

template <class A, class Strong>
void bind_variants() {
  constexpr bool kThrows = fits<Call_drop_throwing, A>;
  constexpr bool kConverts = fits<Call_upgrade_converted, A, Strong>;
  constexpr bool kAliases = fits<Call_alias, A, Strong> && fits<PointeeAddress, A, const void*>;
  static_assert(kThrows || !names_drop_throwing<A>,
                "refrace: `drop_throwing` must be: static void drop_throwing(Strong)");
  static_assert(
      kConverts || !names_upgrade_converted<A>,
      "refrace: `upgrade_converted` must be: static Strong upgrade_converted(const Weak&)");
  static_assert(kAliases || !names_alias<A>,
                "refrace: `alias` must be: static Strong alias(const Strong&); "
                "and &*strong must tell the two apart");
  if constexpr (kThrows) {
    declare("drop_throwing", [](void* handle) {
      static_cast<void>(A::drop_throwing(argument<Strong>(handle, true)));
    });
  }
  if constexpr (kConverts) {
    declare("upgrade_converted", [](Destination to, const void* from) {
      put<Strong>(to,
                  [from]() -> Strong { return A::upgrade_converted(as<typename A::Weak>(from)); });
    });
  }
  if constexpr (kAliases) {
    declare("alias", [](Destination to, const void* from) {
      put<Strong>(to, [from]() -> Strong { return A::alias(as<Strong>(from)); });
    });
  }
}

// Equal for two handles just when a slot takes them for the same value.
template <class A>
const void* value_of(const void* handle) {
  if constexpr (names_alias<A> && fits<PointeeAddress, A, const void*>) {
    const auto& strong = as<typename A::Strong>(handle);
    return static_cast<bool>(strong) ? &*strong : nullptr;
  } else {
    return payload_address<A>(handle);
  }
}

template <class A, class Strong>
void bind_waits() {
  if constexpr (names_wait<A> || names_notify<A>) {
    constexpr bool kWaits = fits<Call_wait, A>;
    constexpr bool kNotifies = fits<Call_notify, A>;
    static_assert(kWaits, "refrace: waiting needs: static void wait(Slot&, const Strong& old)");
    static_assert(kNotifies, "refrace: waiting needs: static void notify(Slot&)");
    if constexpr (kWaits && kNotifies && fits<Call_load, A, Strong>) {
      using Slot = typename A::Slot;
      declare("wait", [](void* slot, const void* old) {
        static_cast<void>(A::wait(as<Slot>(slot), as<Strong>(old)));
      });
      declare("notify", [](void* slot) { static_cast<void>(A::notify(as<Slot>(slot))); });
      declare("value_in", [](void* slot) {
        const Strong held = A::load(as<Slot>(slot));
        return value_of<A>(&held);
      });
    }
  }
}

template <class A, class Strong>
void bind_further() {
  bind_this<A, Strong>();
  bind_variants<A, Strong>();
  bind_waits<A, Strong>();
  if constexpr (names_alias<A> || names_wait<A>) declare("value_of", value_of<A>);
  bind_compare_exchange<A>();
  bind_guards<A, Strong>();
}

}  // namespace refrace::detail
