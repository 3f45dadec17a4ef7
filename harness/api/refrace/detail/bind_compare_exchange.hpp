// The members that compare and exchange on a slot.
#pragma once

#include <refrace/detail/bind.hpp>

namespace refrace::detail {

REFRACE_FIND_FUNCTION(compare_exchange, std::declval<typename A::Slot&>(),
                      std::declval<typename A::Strong&>(), a_strong_value<A>());
REFRACE_FIND_FUNCTION(compare_exchange_weak, std::declval<typename A::Slot&>(),
                      std::declval<typename A::Strong&>(), a_strong_value<A>());

template <class A, bool Weak>
bool compare_and_exchange(typename A::Slot& slot, typename A::Strong& expected, void* desired,
                          bool give) {
  using Strong = typename A::Strong;
  if constexpr (Weak) {
    return A::compare_exchange_weak(slot, expected, argument<Strong>(desired, give));
  } else {
    return A::compare_exchange(slot, expected, argument<Strong>(desired, give));
  }
}

template <class A, bool Weak>
void declare_compare_exchange(const char* name) {
  declare(name, [](void* slot, void* expected, void* desired, bool give) {
    bool stored = false;
    catch_bad_alloc<A>([&] {
      stored = compare_and_exchange<A, Weak>(as<typename A::Slot>(slot),
                                             as<typename A::Strong>(expected), desired, give);
    });
    return stored;
  });
}

template <class A>
void bind_compare_exchange() {
  constexpr bool kStrong = yields_integer<Call_compare_exchange, A>();
  constexpr bool kWeak = yields_integer<Call_compare_exchange_weak, A>();
  static_assert(kStrong || !names_compare_exchange<A>,
                "refrace: `compare_exchange` must be: static bool compare_exchange(Slot&, Strong& "
                "expected, Strong desired)");
  static_assert(kWeak || !names_compare_exchange_weak<A>,
                "refrace: `compare_exchange_weak` must be: static bool "
                "compare_exchange_weak(Slot&, Strong& expected, Strong desired)");
  if constexpr (kStrong) declare_compare_exchange<A, false>("compare_exchange");
  if constexpr (kWeak) declare_compare_exchange<A, true>("compare_exchange_weak");
}

}  // namespace refrace::detail
