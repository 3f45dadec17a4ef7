// Checks an adapter's members, and declares each capability to the engine. The families of
// operations look these entries up by name.
#pragma once

#include <refrace/detail/bad_alloc.hpp>
#include <refrace/detail/erase.hpp>
#include <refrace/detail/members.hpp>
#include <refrace/payload.hpp>

namespace refrace::detail {

template <class A>
const typename A::Strong& a_strong();
template <class A>
typename A::Strong a_strong_value();

REFRACE_FIND_NAME(Strong);
REFRACE_FIND_NAME(Shared);
REFRACE_FIND_NAME(operations);
REFRACE_FIND_NAME(Weak);
REFRACE_FIND_NAME(Slot);
REFRACE_FIND_NAME(WeakSlot);
REFRACE_FIND_NAME(Process);
REFRACE_FIND_NAME(Thread);
REFRACE_FIND_NAME(lock_free);
REFRACE_FIND_FUNCTION(make, Token{});
REFRACE_FIND_FUNCTION(payload, a_strong<A>());
REFRACE_FIND_FUNCTION(downgrade, a_strong<A>());
REFRACE_FIND_FUNCTION(upgrade, std::declval<const typename A::Weak&>());
REFRACE_FIND_FUNCTION(empty_weak, );
REFRACE_FIND_FUNCTION(load, std::declval<typename A::Slot&>());
REFRACE_FIND_FUNCTION(store, std::declval<typename A::Slot&>(), a_strong_value<A>());
REFRACE_FIND_FUNCTION(exchange, std::declval<typename A::Slot&>(), a_strong_value<A>());
REFRACE_FIND_FUNCTION(load_weak, std::declval<typename A::WeakSlot&>());
REFRACE_FIND_FUNCTION(store_weak, std::declval<typename A::WeakSlot&>(), a_strong<A>());
REFRACE_FIND_FUNCTION(unique, std::declval<typename A::Strong&>());
REFRACE_FIND_FUNCTION(sole_strong, a_strong<A>());
REFRACE_FIND_FUNCTION(use_count, a_strong<A>());
REFRACE_FIND_FUNCTION(set_associated, a_strong<A>(), std::declval<const void*>(),
                      a_strong_value<A>());
REFRACE_FIND_FUNCTION(get_associated, a_strong<A>(), std::declval<const void*>());
REFRACE_FIND_FUNCTION(collect, );
REFRACE_FIND_FUNCTION(declare_extensions, );
REFRACE_FIND_FLAG(deferred);
REFRACE_FIND_FLAG(weak_keeps_payload);
REFRACE_FIND_FLAG(prebuilt);
REFRACE_FIND_FLAG(speculative_reads);
REFRACE_FIND_FLAG(atomic_weak_load);
REFRACE_FIND_FLAG(keeps_on_self_move);

template <class A>
using Dereference = decltype(*a_strong<A>());
template <class A>
using TestStrong = decltype(static_cast<bool>(a_strong<A>()));
template <class A>
using LockFreeList = decltype(A::lock_free);

template <class T>
inline constexpr bool kCopyable = std::is_copy_constructible_v<T> && std::is_copy_assignable_v<T> &&
                                  std::is_move_constructible_v<T> && std::is_move_assignable_v<T>;

// A function that yields a Payload by value, or something that converts to one, would dangle.
template <template <class> class Use, class A>
constexpr bool yields_payload() {
  if constexpr (fits<Use, A>) {
    return std::is_lvalue_reference_v<Use<A>> &&
           std::is_convertible_v<std::remove_reference_t<Use<A>>*, const Payload*>;
  }
  return false;
}

// A pointer also converts to bool and an integer to a handle, so results are matched closely.
template <template <class> class Use, class A>
constexpr bool yields_integer() {
  if constexpr (fits<Use, A>) return std::is_integral_v<std::decay_t<Use<A>>>;
  return false;
}

// Null for an empty handle.
template <class A>
const void* payload_address(const void* handle) {
  const auto& strong = as<typename A::Strong>(handle);
  if (!static_cast<bool>(strong)) return nullptr;
  if constexpr (names_payload<A>) {
    return &static_cast<const Payload&>(A::payload(strong));
  } else {
    return &static_cast<const Payload&>(*strong);
  }
}

// The argument of a function that takes a Strong by value: empty, a copy, or the handle itself.
template <class Strong>
Strong argument(void* handle, bool give) {
  if (handle == nullptr) return Strong();
  if (give) return Strong(static_cast<Strong&&>(as<Strong>(handle)));
  return Strong(as<Strong>(static_cast<const void*>(handle)));
}

template <class A, class Strong>
void bind_strong() {
  constexpr bool kMakes = fits<Call_make, A, Strong>;
  constexpr bool kReaches =
      names_payload<A> ? yields_payload<Call_payload, A>() : yields_payload<Dereference, A>();
  static_assert(kMakes, "refrace: `make` must be: static Strong make(refrace::Token)");
  static_assert(kReaches,
                "refrace: `payload` must be: static refrace::Payload& payload(const Strong&); "
                "it may be left out only when *strong is the Payload");
  if constexpr (kMakes && kReaches) {
    declare_handle<Strong, default_value<Strong>, copy_unless_bad_alloc<A, Strong>>("Strong");
    declare("make", [](Destination to, std::uint64_t token) {
      put_unless_bad_alloc<A, Strong>(to, [token]() -> Strong { return A::make(Token{token}); });
    });
    declare("payload", payload_address<A>);
    declare("read_payload", PayloadAccess::read);
    declare("write_payload", PayloadAccess::write);
    if constexpr (flag_keeps_on_self_move<A>()) refrace_declare_trait("keeps_on_self_move", "");
  }
}

template <class A, class Weak>
Weak empty_weak_handle() {
  if constexpr (names_empty_weak<A>) {
    return A::empty_weak();
  } else {
    return Weak();
  }
}

template <class A, class Strong>
void bind_weak() {
  if constexpr (fits<TypeCalled_Weak, A>) {
    using Weak = typename A::Weak;
    constexpr bool kDowngrades = fits<Call_downgrade, A, Weak>;
    constexpr bool kUpgrades = fits<Call_upgrade, A, Strong>;
    constexpr bool kEmpties = names_empty_weak<A> ? fits<Call_empty_weak, A, Weak>
                                                  : std::is_default_constructible_v<Weak>;
    static_assert(kDowngrades, "refrace: `Weak` needs: static Weak downgrade(const Strong&)");
    static_assert(kUpgrades, "refrace: `Weak` needs: static Strong upgrade(const Weak&)");
    static_assert(kEmpties,
                  "refrace: `Weak` needs a default constructor, or: static Weak empty_weak()");
    static_assert(kCopyable<Weak>, "refrace: `Weak` must be copyable and movable");
    if constexpr (kDowngrades && kUpgrades && kEmpties && kCopyable<Weak>) {
      declare_handle<Weak, empty_weak_handle<A, Weak>, copy_unless_bad_alloc<A, Weak>>("Weak");
      declare("downgrade", [](Destination to, const void* from) {
        put<Weak>(to, [from]() -> Weak { return A::downgrade(as<Strong>(from)); });
      });
      declare("upgrade", [](Destination to, const void* from) {
        put<Strong>(to, [from]() -> Strong { return A::upgrade(as<Weak>(from)); });
      });
    }
  } else {
    static_assert(
        !names_Weak<A> && !names_downgrade<A> && !names_upgrade<A> && !names_empty_weak<A>,
        "refrace: `downgrade` and `upgrade` need a type: using Weak = ...");
  }
}

template <class A, class Strong>
void bind_slot() {
  if constexpr (fits<TypeCalled_Slot, A>) {
    using Slot = typename A::Slot;
    constexpr bool kLoads = fits<Call_load, A, Strong>;
    constexpr bool kStores = fits<Call_store, A>;
    constexpr bool kExchanges = fits<Call_exchange, A, Strong>;
    constexpr bool kEmpties = std::is_default_constructible_v<Slot>;
    static_assert(kLoads, "refrace: `Slot` needs: static Strong load(Slot&)");
    static_assert(kStores, "refrace: `Slot` needs: static void store(Slot&, Strong)");
    static_assert(kExchanges || !names_exchange<A>,
                  "refrace: `exchange` must be: static Strong exchange(Slot&, Strong)");
    static_assert(kEmpties, "refrace: `Slot` needs a default constructor");
    if constexpr (kLoads && kStores && kEmpties) {
      declare_cell<Slot>("Slot");
      declare("load", [](Destination to, void* slot) {
        put_unless_bad_alloc<A, Strong>(to, [slot]() -> Strong { return A::load(as<Slot>(slot)); });
      });
      declare("store", [](void* slot, void* value, bool give) {
        catch_bad_alloc<A>(
            [=] { static_cast<void>(A::store(as<Slot>(slot), argument<Strong>(value, give))); });
      });
    }
    if constexpr (kExchanges) {
      declare("exchange", [](Destination to, void* slot, void* value) {
        put_unless_bad_alloc<A, Strong>(to, [=]() -> Strong {
          return A::exchange(as<Slot>(slot), argument<Strong>(value, false));
        });
      });
    }
  } else {
    static_assert(!names_Slot<A> && !names_load<A> && !names_store<A> && !names_exchange<A>,
                  "refrace: `load`, `store` and `exchange` need a type: using Slot = ...");
  }
}

template <class A, class Strong>
void bind_weak_slot() {
  if constexpr (fits<TypeCalled_WeakSlot, A>) {
    using WeakSlot = typename A::WeakSlot;
    constexpr bool kLoads = fits<Call_load_weak, A, Strong>;
    constexpr bool kStores = fits<Call_store_weak, A>;
    constexpr bool kEmpties = std::is_default_constructible_v<WeakSlot>;
    static_assert(kLoads, "refrace: `WeakSlot` needs: static Strong load_weak(WeakSlot&)");
    static_assert(kStores,
                  "refrace: `WeakSlot` needs: static void store_weak(WeakSlot&, const Strong&)");
    static_assert(kEmpties, "refrace: `WeakSlot` needs a default constructor");
    if constexpr (kLoads && kStores && kEmpties) {
      declare_cell<WeakSlot>("WeakSlot");
      declare("load_weak", [](Destination to, void* slot) {
        put<Strong>(to, [slot]() -> Strong { return A::load_weak(as<WeakSlot>(slot)); });
      });
      declare("store_weak", [](void* slot, const void* value) {
        const Strong empty{};
        static_cast<void>(
            A::store_weak(as<WeakSlot>(slot), value != nullptr ? as<Strong>(value) : empty));
      });
    }
  } else {
    static_assert(!names_WeakSlot<A> && !names_load_weak<A> && !names_store_weak<A>,
                  "refrace: `load_weak` and `store_weak` need a type: using WeakSlot = ...");
  }
}

template <class A, class Strong>
void bind_queries() {
  constexpr bool kUnique = yields_integer<Call_unique, A>();
  constexpr bool kSole = yields_integer<Call_sole_strong, A>();
  constexpr bool kCounts = yields_integer<Call_use_count, A>();
  static_assert(kUnique || !names_unique<A>,
                "refrace: `unique` must be: static bool unique(Strong&)");
  static_assert(kSole || !names_sole_strong<A>,
                "refrace: `sole_strong` must be: static bool sole_strong(const Strong&)");
  static_assert(kCounts || !names_use_count<A>,
                "refrace: `use_count` must be: static long use_count(const Strong&)");
  if constexpr (kUnique) {
    declare("unique", [](void* handle) -> bool { return A::unique(as<Strong>(handle)); });
  }
  if constexpr (kSole) {
    declare("sole_strong",
            [](const void* handle) -> bool { return A::sole_strong(as<Strong>(handle)); });
  }
  if constexpr (kCounts) {
    declare("use_count",
            [](const void* handle) { return static_cast<long>(A::use_count(as<Strong>(handle))); });
  }
}

template <class A, class Strong>
void bind_associations() {
  if constexpr (names_set_associated<A> || names_get_associated<A>) {
    constexpr bool kSets = fits<Call_set_associated, A>;
    constexpr bool kGets = fits<Call_get_associated, A, Strong>;
    static_assert(kSets,
                  "refrace: associations need: static void set_associated(const Strong& owner, "
                  "const void* key, Strong value)");
    static_assert(kGets,
                  "refrace: associations need: static Strong get_associated(const Strong& owner, "
                  "const void* key)");
    if constexpr (kSets && kGets) {
      declare("set_associated", [](const void* owner, const void* key, void* value) {
        static_cast<void>(
            A::set_associated(as<Strong>(owner), key, argument<Strong>(value, false)));
      });
      declare("get_associated", [](Destination to, const void* owner, const void* key) {
        put<Strong>(to, [=]() -> Strong { return A::get_associated(as<Strong>(owner), key); });
      });
    }
  }
}

template <class A>
void bind_environment() {
  static_assert(!names_Process<A> || fits<TypeCalled_Process, A>,
                "refrace: `Process` must be a type with a default constructor");
  static_assert(!names_Thread<A> || fits<TypeCalled_Thread, A>,
                "refrace: `Thread` must be a type with a default constructor");
  static_assert(!names_collect<A> || fits<Call_collect, A>,
                "refrace: `collect` must be: static void collect()");
  static_assert(!names_lock_free<A> || fits<LockFreeList, A, const char*>,
                "refrace: `lock_free` must be: static constexpr const char* lock_free = "
                "\"clone drop ...\"");
  if constexpr (fits<TypeCalled_Process, A>) declare_cell<typename A::Process>("Process");
  if constexpr (fits<TypeCalled_Thread, A>) declare_cell<typename A::Thread>("Thread");
  if constexpr (fits<Call_collect, A>) declare("collect", [] { static_cast<void>(A::collect()); });
  if constexpr (fits<LockFreeList, A, const char*>)
    refrace_declare_trait("lock_free", A::lock_free);
  if constexpr (flag_deferred<A>()) refrace_declare_trait("deferred", "");
  if constexpr (fits<Call_collect, A> || flag_deferred<A>())
    refrace_declare_trait("delays_releases", "");
  if constexpr (flag_weak_keeps_payload<A>()) refrace_declare_trait("weak_keeps_payload", "");
  if constexpr (flag_speculative_reads<A>()) refrace_declare_trait("speculative_reads", "");
  if constexpr (flag_prebuilt<A>()) refrace_declare_trait("prebuilt", "");
  if constexpr (flag_atomic_weak_load<A>()) refrace_declare_trait("atomic_weak_load", "");
}

// In bind_further.hpp.
template <class A, class Strong>
void bind_further();
// In declared/bind.hpp.
template <class A>
void bind_declared();

template <class A>
void bind(const char* name) {
  static_assert(fits<TypeCalled_Strong, A> || (names_Shared<A> && !names_make<A>) ||
                    (names_operations<A> && !names_make<A>),
                "refrace: an adapter needs a type: using Strong = ... for a pointer, or using "
                "Shared = ... for any other");
  refrace_declare_trait("name", name);
  if constexpr (fits<TypeCalled_Strong, A>) {
    using Strong = typename A::Strong;
    constexpr bool kEmpties = std::is_default_constructible_v<Strong>;
    static_assert(kEmpties, "refrace: `Strong` needs a default constructor that leaves it empty");
    static_assert(kCopyable<Strong>, "refrace: `Strong` must be copyable and movable");
    static_assert(fits<TestStrong, A>, "refrace: `Strong` needs: explicit operator bool() const");
    if constexpr (kEmpties && kCopyable<Strong> && fits<TestStrong, A>) {
      bind_strong<A, Strong>();
      bind_weak<A, Strong>();
      bind_slot<A, Strong>();
      bind_weak_slot<A, Strong>();
      bind_queries<A, Strong>();
      bind_associations<A, Strong>();
      bind_further<A, Strong>();
    }
  }
  bind_declared<A>();
  bind_environment<A>();
  bind_bad_alloc<A>();
  // Entries for families beyond the general ones, such as those of the reference runtime.
  if constexpr (fits<Call_declare_extensions, A>) A::declare_extensions();
}

}  // namespace refrace::detail
