// Hooks that are known only by their symbols, and need no declaration from a header.
#pragma once

#include "hooks/hook.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists

#define REFRACE_HOOK_AS(symbol, binding, Result, name, parameters) \
  extern "C" [[gnu::weak]] Result __interceptor_##name parameters; \
  extern "C" binding Result hook_of_##name parameters asm(symbol); \
  Result hook_of_##name parameters

// Begins the definition of a function of libc's.
#define REFRACE_NAMED_HOOK(Result, name, parameters) \
  REFRACE_HOOK_AS(#name, , Result, name, parameters)

// The same for one that a portable target may bring along. It is weak, so it must be one that no
// sanitizer intercepts: theirs are weak too, and come first.
#define REFRACE_REPLACEABLE_HOOK(Result, name, parameters) \
  REFRACE_HOOK_AS(#name, [[gnu::weak]], Result, name, parameters)

// The same for a function of a C++ library, which may be linked statically. The engine has a copy
// of libstdc++ with such symbols, so the hook gets its name only once those are local: see
// cmake/Seal.cmake.
#define REFRACE_RUNTIME_HOOK(Result, name, parameters) \
  REFRACE_HOOK_AS("refrace_as_" #name, [[gnu::weak]], Result, name, parameters)

// What the target would have called without the hook.
#define REFRACE_REAL(name)                                                                   \
  [] {                                                                                       \
    static constinit void* found = nullptr;                                                  \
    return reinterpret_cast<decltype(&hook_of_##name)>(                                      \
        ::refrace::find_next(found, reinterpret_cast<void*>(&__interceptor_##name), #name)); \
  }()

// NOLINTEND(bugprone-macro-parentheses)
