// Checks the callables of one declared operation against each other, and erases their types.
#pragma once

#include <refrace/detail/bad_alloc.hpp>
#include <refrace/detail/declared/callables.hpp>
#include <refrace/detail/declared/values.hpp>

namespace refrace::detail {

REFRACE_FIND_NAME(Reference);
REFRACE_FIND_NAME(Local);

struct Missing {};
template <template <class> class Use, class A, class Otherwise>
auto member_or(int) -> std::common_type<Use<A>*>;
template <template <class> class Use, class A, class Otherwise>
auto member_or(...) -> std::common_type<Otherwise*>;
template <template <class> class Use, class A, class Otherwise = Missing>
using MemberOr = std::remove_pointer_t<typename decltype(member_or<Use, A, Otherwise>(0))::type>;

template <class A>
using LocalOf = MemberOr<TypeCalled_Local, A>;
template <class A>
using OracleOf = MemberOr<TypeCalled_Reference, A, typename A::Shared>;

template <class A, class T>
inline constexpr bool kIsParameter =
    Parameter<A, std::decay_t<T>>::kKnown &&
    (!std::is_lvalue_reference_v<T> || std::is_const_v<std::remove_reference_t<T>>);

// A name may come from a string that the adapter builds.
inline const char* lasting_copy(const char* text) { return __builtin_strdup(text); }

template <class F>
ErasedCallable erase(F callable, bool (*call)(void*, Invocation*), bool takes_local) {
  return {call, new F(std::move(callable)), takes_local};
}

// The calls of an operation with this result and these parameters, beyond its state and `Local`.
template <class A, class ResultType, class... P>
struct Calls {
  using Result = ResultType;
  using Places = std::index_sequence_for<P...>;

  static void describe(DeclaredOperation& operation) {
    ((operation.parameters[operation.parameter_count++] = Parameter<A, P>::kType), ...);
    operation.result_shape = ResultOf<A, Result>::Letters::kText;
  }

  // `First` is what comes between the state and the rest.
  template <class F, class State, class... First>
  static constexpr bool kTakes = std::is_invocable_v<F&, State&, First..., P...>;

  template <class F, class State, class... First>
  static constexpr bool gives_result() {
    if constexpr (kTakes<F, State, First...>) {
      using Given = std::decay_t<std::invoke_result_t<F&, State&, First..., P...>>;
      constexpr auto is_number = [](auto* pointer) {
        using T = std::remove_pointer_t<decltype(pointer)>;
        return std::is_integral_v<T> && !std::is_same_v<T, bool>;
      };
      return std::is_same_v<Given, Result> ||
             (is_number(static_cast<Given*>(nullptr)) && is_number(static_cast<Result*>(nullptr)));
    }
    return false;
  }

  template <class T>
  static T make_argument(const Argument& from) {
    [[maybe_unused]] const SparesItsScope<A> spares;
    return Parameter<A, T>::make(from);
  }

  template <class F, class State, bool TakesLocal, std::size_t... I, class... First>
  static auto with_arguments(void* callable, Invocation* from, std::index_sequence<I...>,
                             const First&... first) {
    if constexpr (TakesLocal) {
      return detail::call(as<F>(callable), as<State>(from->state), first...,
                          as<LocalOf<A>>(from->local), make_argument<P>(from->arguments[I])...);
    } else {
      return detail::call(as<F>(callable), as<State>(from->state), first...,
                          make_argument<P>(from->arguments[I])...);
    }
  }

  template <class F, class State, bool TakesLocal>
  static bool perform(void* callable, Invocation* invocation) {
    catch_bad_alloc<A>([&] {
      if constexpr (std::is_void_v<Result>) {
        with_arguments<F, State, TakesLocal>(callable, invocation, Places());
      } else {
        auto result = static_cast<Result>(
            with_arguments<F, State, TakesLocal>(callable, invocation, Places()));
        [[maybe_unused]] const SparesItsScope<A> spares;
        ResultOf<A, Result>::send(invocation, result);
      }
    });
    return true;
  }

  template <class F, bool TakesLocal>
  static bool accepts(void* callable, Invocation* invocation) {
    const Result claimed = ResultOf<A, Result>::receive(invocation);
    return with_arguments<F, OracleOf<A>, TakesLocal>(callable, invocation, Places(), claimed);
  }
};

// Calls `ready` with the state, and with the keys among the parameters `Left` if it takes them.
template <class A, class F, int Place, class Left, class... Keys>
struct Readiness;

template <class A, class F, int Place, class... Keys>
struct Readiness<A, F, Place, List<>, Keys...> {
  using State = const OracleOf<A>;
  static constexpr bool kTakesKeys = std::is_invocable_r_v<bool, F&, State&, Keys...>;
  static constexpr bool kFits = kTakesKeys || std::is_invocable_r_v<bool, F&, State&>;

  static bool ask(void* callable, Invocation* from, [[maybe_unused]] Keys... keys) {
    if constexpr (kTakesKeys) {
      return detail::call(as<F>(callable), as<State>(from->state), keys...);
    } else {
      return detail::call(as<F>(callable), as<State>(from->state));
    }
  }
};

template <class A, class F, int Place, class Next, class... Left, class... Keys>
struct Readiness<A, F, Place, List<Next, Left...>, Keys...> {
  static constexpr bool kIsKey = Parameter<A, Next>::kType.kind == ParameterKind::Key;
  using Rest = std::conditional_t<kIsKey, Readiness<A, F, Place + 1, List<Left...>, Keys..., Next>,
                                  Readiness<A, F, Place + 1, List<Left...>, Keys...>>;
  static constexpr bool kFits = Rest::kFits;

  static bool ask(void* callable, Invocation* from, Keys... keys) {
    if constexpr (kIsKey) {
      return Rest::ask(callable, from, keys..., Parameter<A, Next>::make(from->arguments[Place]));
    } else {
      return Rest::ask(callable, from, keys...);
    }
  }
};

// The compiler prints an assertion's condition, so the command can put T in place of "this type".
template <class T>
inline constexpr bool kWrongType = false;

// With `auto` it is instantiated at once, so the error comes in the order of the source.
template <class A, class F, class T>
auto explain_parameter() {
  if constexpr (kIsParameter<A, T>) {
    return;
  } else if constexpr (Parameter<A, std::decay_t<T>>::kKnown) {
    static_assert(kWrongType<T>,
                  "refrace: this type cannot be a parameter. Take it by value, const& or &&, and "
                  "return what the operation gives");
  } else if constexpr (std::is_same_v<std::decay_t<T>, LocalOf<A>>) {
    static_assert(kWrongType<T>,
                  "refrace: `Local` must be taken as `Local&`, just after `Shared&`");
  } else {
    static_assert(kWrongType<T>,
                  "refrace: this type cannot be a parameter. Use refrace::Item, Number, Key<N>, "
                  "ThreadId, a std::vector of Item or Number, or with a pointer adapter Strong or "
                  "Token");
  }
}

// What the first callable of an operation says of it.
template <class A, bool TakesLocal, class Result, class State, class... P>
struct FitSignature {
  static constexpr bool kFits = true;
  static constexpr bool kTakesLocal = TakesLocal;
  static constexpr bool kTakesConst = std::is_const_v<std::remove_reference_t<State>>;
  using Parameters = List<std::decay_t<P>...>;
  using Calls = detail::Calls<A, Result, std::decay_t<P>...>;
};

struct UnfitSignature {
  static constexpr bool kFits = false;
};

// Each callable has its own instance, so two operations with one mistake are both reported.
template <class A, class F, bool TakesLocal, class Result, class State, class... P>
auto check_parts() {
  constexpr bool kTakesShared =
      std::is_lvalue_reference_v<State> &&
      std::is_convertible_v<typename A::Shared*, std::remove_reference_t<State>*>;
  constexpr bool kFewEnough = sizeof...(P) <= kMostParameters;
  static_assert(kTakesShared, "refrace: it must take `Shared&` or `const Shared&` first");
  static_assert(kFewEnough,
                "refrace: it may take at most three parameters beside `Shared` and `Local`");
  if constexpr (!ResultOf<A, Result>::kKnown) {
    static_assert(kWrongType<Result>,
                  "refrace: this type cannot be a result. Give void, bool, an integer, an enum, an "
                  "Item, a Strong, or a std::optional, std::pair or std::vector of those");
  }
  (explain_parameter<A, F, P>(), ...);
  if constexpr (kTakesShared && kFewEnough && ResultOf<A, Result>::kKnown &&
                (kIsParameter<A, P> && ...)) {
    return FitSignature<A, TakesLocal, Result, State, P...>();
  } else {
    return UnfitSignature();
  }
}

template <class A, class F, class Result, class State, class Second, class... P>
auto check_signature(List<State, Second, P...>) {
  if constexpr (std::is_lvalue_reference_v<Second> &&
                std::is_same_v<std::decay_t<Second>, LocalOf<A>>) {
    return check_parts<A, F, true, Result, State, P...>();
  } else {
    return check_parts<A, F, false, Result, State, Second, P...>();
  }
}
template <class A, class F, class Result, class State>
auto check_signature(List<State>) {
  return check_parts<A, F, false, Result, State>();
}
template <class A, class F, class Result>
auto check_signature(List<>) {
  return check_parts<A, F, false, Result, Missing>();
}

template <class A, class F>
auto signature_of() {
  using Found = PrototypeOf<F>;
  static_assert(Found::kKnown,
                "refrace: its callable must be a function, a member function or a lambda, with no "
                "`auto` parameter and no overload");
  if constexpr (Found::kKnown) {
    return check_signature<A, F, typename Found::Result>(typename Found::Parameters());
  } else {
    return UnfitSignature();
  }
}

}  // namespace refrace::detail
