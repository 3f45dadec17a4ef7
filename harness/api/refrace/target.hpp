// The adapter API: describe a reference-counted type to refrace. See docs/adapters.md.
//
//   struct StdSharedPtr {
//     using Strong = std::shared_ptr<refrace::Payload>;
//     static Strong make(refrace::Token t) { return std::make_shared<refrace::Payload>(t); }
//   };
//   REFRACE_TARGET(StdSharedPtr, "std-shared-ptr");
//
// <refrace/operations.hpp> has the same for a queue, a map or any other concurrent type.
// Everything under refrace/ compiles as C++17, without exceptions or RTTI.
#pragma once

#include <refrace/detail/bind_further.hpp>
#include <refrace/detail/declared/bind.hpp>
#include <refrace/handle.hpp>
#include <refrace/payload.hpp>

// Use REFRACE_TARGET once in a program, at global scope.
#ifdef REFRACE_BENCH
#include <refrace/bench/bind.hpp>
#else
#define REFRACE_TARGET(Adapter, name)                                               \
  extern "C" void refrace_bind_target() { ::refrace::detail::bind<Adapter>(name); } \
  static_assert(true, "takes the semicolon")
#endif
