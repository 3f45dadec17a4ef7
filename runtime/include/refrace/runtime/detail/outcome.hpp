// Two ways to put off a failure until the runtime can afford it.
#pragma once

#include <exception>

#include <refrace/runtime/fatal.hpp>

namespace refrace::rt::detail {

// What a change to a count came to. Misuse is returned, not raised, since the caller may hold a
// lock and the fatal handler is user code.
enum class Outcome { Done, Last, NotLive, Overflow, Escaped, OverRelease };

[[noreturn, gnu::cold]] void raise_misuse(Outcome outcome);

inline Outcome checked(Outcome outcome) {
  if (outcome >= Outcome::Overflow) [[unlikely]]
    raise_misuse(outcome);
  return outcome;
}

// Lets a cleanup run to its end although callbacks throw. The first exception is kept for the
// caller and later ones are dropped.
class FirstError {
 public:
  template <class Action>
  void attempt(Action action) noexcept {
#if __cpp_exceptions
    try {
      action();
    } catch (...) {
      keep_current();
    }
#else
    action();
#endif
  }

  bool any() const noexcept { return static_cast<bool>(error_); }

  void rethrow() const {
    if (error_) [[unlikely]]
      throw_kept();
  }

 private:
  // Apart, so that attempt() and rethrow() are small enough to inline.
  [[gnu::cold, gnu::noinline]] void keep_current() noexcept {
    if (!error_) error_ = std::current_exception();
  }
  [[noreturn, gnu::cold, gnu::noinline]] void throw_kept() const { std::rethrow_exception(error_); }

  std::exception_ptr error_;
};

}  // namespace refrace::rt::detail
