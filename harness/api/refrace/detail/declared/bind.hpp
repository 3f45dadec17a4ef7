// Checks the members of an adapter that declares operations, and declares them to the engine.
#pragma once

#include <refrace/operations.hpp>

namespace refrace::detail {

template <class A>
using Call_operations = decltype(A::operations(std::declval<Operations<A>&>()));

template <class T>
void declare_state(const char* make, const char* destroy) {
  declare(make, []() -> void* { return ::new T(); });
  declare(destroy, [](void* state) { ::delete static_cast<T*>(state); });
}

template <class A, class Shared>
void bind_local() {
  if constexpr (names_Local<A>) {
    using Local = LocalOf<A>;
    constexpr bool kBuilds = std::is_constructible_v<Local, Shared&>;
    constexpr bool kFits = fits<TypeCalled_Local, A> && (kBuilds || std::is_aggregate_v<Local>);
    static_assert(kFits, "refrace: `Local` must be a type that is built from `Shared&`");
    if constexpr (kFits) {
      declare("new_local", [](void* shared) -> void* {
        if constexpr (kBuilds) {
          return ::new Local(as<Shared>(shared));
        } else {
          return ::new Local{as<Shared>(shared)};
        }
      });
      declare("delete_local", [](void* local) { ::delete static_cast<Local*>(local); });
    }
  }
}

template <class A>
void bind_declared() {
  constexpr bool kHasShared = fits<TypeCalled_Shared, A>;
  static_assert(kHasShared || !names_operations<A>,
                "refrace: `operations` needs a type: using Shared = ...");
  // A pointer adapter with no `operations` may have a type called `Shared` for its own use.
  if constexpr (kHasShared && (names_operations<A> || !names_Strong<A>)) {
    using Shared = typename A::Shared;
    constexpr bool kConstructs = std::is_default_constructible_v<Shared>;
    constexpr bool kRefers = !names_Reference<A> || (fits<TypeCalled_Reference, A> &&
                                                     std::is_default_constructible_v<OracleOf<A>>);
    static_assert(fits<Call_operations, A>,
                  "refrace: `Shared` needs: static void operations(refrace::Operations<Adapter>&)");
    static_assert(kConstructs,
                  "refrace: `Shared` needs a default constructor. To give arguments, derive: "
                  "struct Shared : Ring { Shared() : Ring(2) {} };");
    static_assert(kRefers, "refrace: `Reference` must be a type with a default constructor");
    if constexpr (fits<Call_operations, A> && kConstructs && kRefers) {
      declare_state<Shared>("new_shared", "delete_shared");
      if constexpr (names_Reference<A>) {
        declare_state<typename A::Reference>("new_reference", "delete_reference");
      }
      bind_local<A, Shared>();
      declare("write_item", ItemAccess::write_contents);
      declare("read_item", ItemAccess::read_contents);
      Operations<A> operations;
      A::operations(operations);
    }
  }
}

}  // namespace refrace::detail
