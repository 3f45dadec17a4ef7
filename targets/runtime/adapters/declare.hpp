// Declaring a table of calls, and turning what the runtime throws into an outcome.
#pragma once

#include <cstring>
#include <refrace/runtime/fatal.hpp>
#include <refrace/target.hpp>
#include <utility>

#include "../families/calls.hpp"
#include "config.hpp"

namespace under_test {

namespace calls = refrace::calls;
using calls::Destination;
using refrace::Payload;
using refrace::Token;
using refrace::detail::as;

template <const auto& Calls>
void declare_calls(const char* name) {
  refrace::detail::declare(name, [] { return &Calls; });
}

template <class T>
void put(Destination to, T value) {
  refrace::detail::put<T>(to, [&value]() -> T&& { return std::move(value); });
}

// Gives a variable a value for the rest of a scope.
template <class T>
class Scoped {
 public:
  Scoped(T& variable, T value) : variable_(variable), outer_(std::exchange(variable, value)) {}
  Scoped(const Scoped&) = delete;
  Scoped& operator=(const Scoped&) = delete;
  ~Scoped() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

// Whether an operation is ready for a fatal cause. Any other lets the runtime abort, as a crash.
inline constinit thread_local bool catches_fatal = false;

inline void install_fatal_handler() {
  rt::set_fatal_handler([](rt::Cause cause, const char* message) {
    if (cause > rt::Cause::UnrecognizedSelector) return;  // no operation expects one of these
    const char* name = calls::kFailureNames[static_cast<int>(cause)];
    if (catches_fatal && std::strncmp(message, name, std::strlen(name)) == 0) {
      throw static_cast<calls::Outcome>(~static_cast<int>(cause));
    }
  });
}

template <class Body>
calls::Outcome outcome_of(Body body) {
  const Scoped catching(catches_fatal, true);
  try {
    body();
  } catch (calls::Outcome outcome) {
    return outcome;
  }
  return calls::kOk;
}

// The same for a body that has a result of its own.
template <class Body>
std::int64_t result_of(Body body) {
  std::int64_t result = 0;
  const calls::Outcome outcome = outcome_of([&] { result = static_cast<std::int64_t>(body()); });
  return outcome != calls::kOk ? outcome : result;
}

// Objects and Arcs have slots of one shape.
template <class Slot, class Strong>
inline constexpr calls::Exchanges kExchanges = {
    .compare_exchange = [](Destination to, void* slot, const void* expected, const void* desired) {
      Strong found = expected != nullptr ? as<Strong>(expected) : Strong();
      Strong given = as<Strong>(desired);
      const bool swapped = as<Slot>(slot).compare_exchange(found, given);
      put(to, std::move(found));
      return swapped;
    }};

}  // namespace under_test
