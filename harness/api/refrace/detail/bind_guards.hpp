// The members for hazard pointers, epochs and read-side sections.
#pragma once

#include <refrace/detail/bind.hpp>

namespace refrace::detail {

REFRACE_FIND_NAME(Guard);
REFRACE_FIND_NAME(max_guards);
REFRACE_FIND_FUNCTION(protect, std::declval<typename A::Slot&>());
REFRACE_FIND_FUNCTION(guarded, std::declval<const typename A::Guard&>());
REFRACE_FIND_FUNCTION(promote, std::declval<const typename A::Guard&>());
REFRACE_FIND_FLAG(writes_under_guard);

// Not std::is_convertible, which would ask for a Guard that can be moved.
template <class A>
using ProtectGivesGuard =
    std::enable_if_t<std::is_same_v<std::remove_cv_t<Call_protect<A>>, typename A::Guard>>;
template <class A>
using GuardLimit =
    std::enable_if_t<std::is_integral_v<decltype(A::max_guards)> && (A::max_guards >= 1)>;

template <class A, class Guard>
void declare_guard() {
  static constexpr ErasedType kType = {
      sizeof(Guard), alignof(Guard), nullptr, [](void* storage) { as<Guard>(storage).~Guard(); },
      nullptr,       nullptr,        nullptr,
  };
  refrace_declare_type("Guard", &kType);
  declare("protect", [](void* storage, void* slot) {
    catch_bad_alloc<A>([=] { ::new (storage) Guard(A::protect(as<typename A::Slot>(slot))); });
  });
  declare("guarded", [](const void* guard) -> const void* {
    return static_cast<const Payload*>(A::guarded(as<Guard>(guard)));
  });
  declare("max_guards", []() -> std::size_t {
    if constexpr (fits<GuardLimit, A>) return A::max_guards;
    return 1;
  });
  if constexpr (flag_writes_under_guard<A>()) refrace_declare_trait("writes_under_guard", "");
}

template <class A, class Strong>
void bind_guards() {
  if constexpr (fits<TypeCalled_Guard, A>) {
    using Guard = typename A::Guard;
    constexpr bool kProtects = fits<ProtectGivesGuard, A>;
    constexpr bool kReaches = fits<Call_guarded, A, const Payload*>;
    constexpr bool kPromotes = fits<Call_promote, A, Strong>;
    static_assert(kProtects, "refrace: `Guard` needs: static Guard protect(Slot&)");
    static_assert(kReaches,
                  "refrace: `Guard` needs: static refrace::Payload* guarded(const Guard&)");
    static_assert(kPromotes || !names_promote<A>,
                  "refrace: `promote` must be: static Strong promote(const Guard&)");
    static_assert(fits<GuardLimit, A> || !names_max_guards<A>,
                  "refrace: `max_guards` must be: static constexpr int max_guards = 1, or more");
    if constexpr (kProtects && kReaches) declare_guard<A, Guard>();
    if constexpr (kPromotes) {
      declare("promote", [](Destination to, const void* guard) {
        put<Strong>(to, [guard]() -> Strong { return A::promote(as<Guard>(guard)); });
      });
    }
  } else {
    static_assert(!names_protect<A> && !names_guarded<A> && !names_promote<A> &&
                      !names_max_guards<A> && !names_writes_under_guard<A>,
                  "refrace: `protect`, `guarded`, `promote`, `max_guards` and `writes_under_guard` "
                  "need a type: using Guard = ...");
  }
}

}  // namespace refrace::detail
