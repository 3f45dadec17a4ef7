// The target's end of `survives_bad_alloc`. The engine has a C++ library of its own, so it is here
// that the exception is thrown and caught. See exec/failing_allocation.hpp for the other end.
#pragma once

#include <new>
#include <refrace/detail/erase.hpp>
#include <refrace/detail/events.hpp>
#include <refrace/detail/members.hpp>

namespace refrace::detail {

REFRACE_FIND_FLAG(survives_bad_alloc);

// Runs `body`, and tells the engine if the allocation that it made fail ended that early.
template <class A, class Body>
void catch_bad_alloc(Body body) {
#ifdef __cpp_exceptions
  if constexpr (flag_survives_bad_alloc<A>()) {
    try {
      body();
    } catch (...) {
      // Any type, since a library may report the failure with one of its own.
      if (!refrace_caught_exception()) throw;
    }
    return;
  }
#endif
  body();
}

struct SparesWhatFollows {
  ~SparesWhatFollows() { refrace_spare_allocations(); }
};

// For what the harness itself allocates in the middle of an operation.
template <class A, bool = flag_survives_bad_alloc<A>()>
struct SparesItsScope {};
template <class A>
struct SparesItsScope<A, true> {
  SparesItsScope() { refrace_enter_destructor(); }
  SparesItsScope(const SparesItsScope&) = delete;
  SparesItsScope& operator=(const SparesItsScope&) = delete;
  ~SparesItsScope() { refrace_leave_destructor(); }
};

// As put(). Only `yield` may fail: once that has had its effect, the result must reach its handle.
template <class A, class T, class Yield>
void put_unless_bad_alloc(Destination to, Yield yield) {
  if constexpr (flag_survives_bad_alloc<A>()) {
    catch_bad_alloc<A>([&] {
      put<T>(to, [&]() -> T {
        const SparesWhatFollows spares;
        return yield();
      });
    });
  } else {
    put<T>(to, yield);
  }
}

template <class A, class T>
void copy_unless_bad_alloc(Destination to, const void* from) {
  catch_bad_alloc<A>([=] { copy_handle<T>(to, from); });
}

template <class A>
void bind_bad_alloc() {
#ifdef __cpp_exceptions
  if constexpr (flag_survives_bad_alloc<A>()) {
    declare("survives_bad_alloc", [] { throw std::bad_alloc(); });
  }
#else
  static_assert(!flag_survives_bad_alloc<A>(), "refrace: `survives_bad_alloc` needs exceptions");
#endif
}

}  // namespace refrace::detail
