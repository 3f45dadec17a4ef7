// Turns an adapter's types and functions into the plain entries of abi.hpp.
#pragma once

#include <new>
#include <refrace/detail/abi.hpp>
#include <type_traits>

namespace refrace::detail {

template <class T>
T& as(void* storage) {
  return *static_cast<T*>(storage);
}

template <class T>
const T& as(const void* storage) {
  return *static_cast<const T*>(storage);
}

// `yield` is a function so that a new handle is built in place, as in `T b = upgrade(w);`.
template <class T, class Yield>
void put(Destination destination, Yield yield) {
  if (destination.constructed) {
    as<T>(destination.storage) = yield();
  } else {
    ::new (destination.storage) T(yield());
  }
}

// `function` is a lambda that captures nothing.
template <class Function>
void declare(const char* name, Function function) {
  refrace_declare_function(name, reinterpret_cast<ErasedFunction>(+function));
}

template <class T>
T default_value() {
  return T();
}

template <class T>
void copy_handle(Destination to, const void* from) {
  put<T>(to, [from]() -> const T& { return as<T>(from); });
}

template <class T, T (*Empty)() = default_value<T>,
          void (*Copy)(Destination, const void*) = copy_handle<T>>
void declare_handle(const char* name) {
  static constexpr ErasedType kType = {
      sizeof(T),
      alignof(T),
      [](void* storage) { ::new (storage) T(Empty()); },
      [](void* storage) { as<T>(storage).~T(); },
      Copy,
      [](Destination to, void* from) {
        put<T>(to, [from]() -> T&& { return static_cast<T&&>(as<T>(from)); });
      },
      [](void* storage) { as<T>(storage) = Empty(); },
  };
  refrace_declare_type(name, &kType);
}

template <class T>
void declare_cell(const char* name) {
  static constexpr ErasedType kType = {
      sizeof(T),
      alignof(T),
      [](void* storage) { ::new (storage) T(); },
      [](void* storage) { as<T>(storage).~T(); },
      nullptr,
      nullptr,
      nullptr,
  };
  refrace_declare_type(name, &kType);
}

}  // namespace refrace::detail
