// Finds an adapter's members. `names_X` says that the adapter has something called X, and `fits`
// that it can be used as documented; a member with the first and not the second is a mistake to
// report, not a capability to skip.
#pragma once

#include <refrace/detail/known_members.hpp>
#include <type_traits>
#include <utility>

namespace refrace::detail {

template <class, template <class> class Use, class Adapter, class Result>
inline constexpr bool kFits = false;
template <template <class> class Use, class Adapter, class Result>
inline constexpr bool kFits<std::void_t<Use<Adapter>>, Use, Adapter, Result> =
    std::is_void_v<Result> || std::is_convertible_v<Use<Adapter>, Result>;

// Whether the expression Use<Adapter> compiles, and converts to Result unless that is void.
template <template <class> class Use, class Adapter, class Result = void>
inline constexpr bool fits = kFits<void, Use, Adapter, Result>;

struct NoMembers {};
template <class Adapter, class Other>
struct Both : std::conditional_t<std::is_final_v<Adapter>, NoMembers, Adapter>, Other {};

// A name is ambiguous in a class with two bases that have it, whatever it names and however it is
// overloaded. A final adapter cannot be a base, so its member is also looked for directly.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define REFRACE_FIND_NAME(member)                                     \
  static_assert(is_known_member(#member), "add it to kKnownMembers"); \
  struct Only_##member {                                              \
    int member;                                                       \
  };                                                                  \
  template <class A>                                                  \
  using AddressOf_##member = decltype(&A::member);                    \
  template <class A>                                                  \
  using TypeCalled_##member = typename A::member;                     \
  template <class A>                                                  \
  inline constexpr bool names_##member =                              \
      fits<AddressOf_##member, A> || fits<TypeCalled_##member, A> ||  \
      !fits<AddressOf_##member, Both<A, Only_##member>>

// Also defines Call_X<A>, the type of the call A::X(...).
#define REFRACE_FIND_FUNCTION(member, ...) \
  REFRACE_FIND_NAME(member);               \
  template <class A>                       \
  using Call_##member = decltype(A::member(__VA_ARGS__))

// Also defines flag_X<A>(), which is false when the adapter does not mention X.
#define REFRACE_FIND_FLAG(member)                                                              \
  REFRACE_FIND_NAME(member);                                                                   \
  template <class A>                                                                           \
  using Constant_##member = std::bool_constant<A::member>;                                     \
  template <class A>                                                                           \
  constexpr bool flag_##member() {                                                             \
    static_assert(!names_##member<A> || fits<Constant_##member, A>,                            \
                  "refrace: `" #member "` must be: static constexpr bool " #member " = true"); \
    if constexpr (fits<Constant_##member, A>) return A::member;                                \
    return false;                                                                              \
  }                                                                                            \
  static_assert(true, "takes the semicolon")
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace refrace::detail
