// The parameters and the result of a callable, and a call of it.
#pragma once

#include <type_traits>
#include <utility>

namespace refrace::detail {

template <class... Types>
struct List {};

template <class ResultType, class... Types>
struct Prototype {
  static constexpr bool kKnown = true;
  using Result = std::decay_t<ResultType>;
  using Parameters = List<Types...>;
};

struct NoPrototype {
  static constexpr bool kKnown = false;
};

// Each overload also takes a function that is noexcept.
template <class R, class... P>
Prototype<R, P...> prototype_of(R (*)(P...));
template <class R, class C, class... P>
Prototype<R, C&, P...> prototype_of(R (C::*)(P...));
template <class R, class C, class... P>
Prototype<R, C&, P...> prototype_of(R (C::*)(P...) &);
template <class R, class C, class... P>
Prototype<R, const C&, P...> prototype_of(R (C::*)(P...) const);
template <class R, class C, class... P>
Prototype<R, const C&, P...> prototype_of(R (C::*)(P...) const&);

template <class R, class Object, class... P>
Prototype<R, P...> without_object(Prototype<R, Object, P...>);

template <class F>
auto find_prototype(int) -> decltype(prototype_of(std::declval<F>()));
template <class F>
auto find_prototype(long) -> decltype(without_object(prototype_of(&F::operator())));
template <class F>
NoPrototype find_prototype(...);

template <class F>
using PrototypeOf = decltype(find_prototype<F>(0));

// std::invoke, whose header would take longer to compile than all of ours.
template <class F, class State, class... Arguments>
decltype(auto) call(F& callable, State& state, Arguments&&... arguments) {
  if constexpr (std::is_member_function_pointer_v<F>) {
    return (state.*callable)(std::forward<Arguments>(arguments)...);
  } else {
    return callable(state, std::forward<Arguments>(arguments)...);
  }
}

}  // namespace refrace::detail
