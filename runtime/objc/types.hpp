// The C headers, with the runtime's own types for `id`, `Class` and `SEL`. Those are all pointers,
// so a caller's declarations and ours agree on every call.
#pragma once

#include <refrace/runtime/messages.hpp>

#include "variant.hpp"

#define REFRACE_OBJC_INTERNAL_TYPES
using id = refrace::rt::Object*;
using Class = refrace::rt::Class*;
using SEL = refrace::rt::Selector;

#include <objc/objc-sync.h>
#include <objc/runtime.h>

namespace refrace::objc {

using Messages = rt::Messages<Variant>;
using rt::detail::Layout;

inline BOOL as_bool(bool value) { return value ? 1 : 0; }

// By way of the one function type that compilers let stand for any.
template <class To, class From>
To cast_function(From function) {
  return reinterpret_cast<To>(reinterpret_cast<IMP>(function));
}

// For a function of clang's making, or a method, whose own type has other pointers than ours.
template <class Function, class... Arguments>
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
auto call_helper(Function function, Arguments... arguments) {
  return function(arguments...);
}

template <class T>
T& at_offset(id object, std::ptrdiff_t offset) {
  return *reinterpret_cast<T*>(reinterpret_cast<char*>(object) + offset);
}

}  // namespace refrace::objc
