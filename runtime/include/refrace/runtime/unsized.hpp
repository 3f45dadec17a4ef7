// What a Box, Rc or Arc can hold besides a type of known size. As in Rust, the handle is then wider
// than a pointer.
//
//   Dyn<Base>   any type derived from Base, which needs no virtual destructor
//   T[]         a slice: elements whose number is fixed when it is made
#pragma once

#include <concepts>
#include <type_traits>

namespace refrace::rt {

template <class Base>
struct Dyn;

namespace detail {

template <class T>
struct UnsizedTraits {};
template <class Base>
struct UnsizedTraits<Dyn<Base>> {
  using Element = Base;
};
template <class T>
struct UnsizedTraits<T[]> {
  using Element = T;
};

template <class T>
concept Unsized = requires { typename UnsizedTraits<T>::Element; };

// The type that a handle to T points to.
template <class T>
struct ElementOf : std::type_identity<T> {};
template <Unsized T>
struct ElementOf<T> : std::type_identity<typename UnsizedTraits<T>::Element> {};

// Whether a handle to From converts to one to To.
template <class From, class To>
concept Widens =
    Unsized<To> && !std::is_array_v<To> && !std::is_array_v<From> && !std::same_as<From, To> &&
    std::convertible_to<typename ElementOf<From>::type*, typename ElementOf<To>::type*>;

}  // namespace detail
}  // namespace refrace::rt
