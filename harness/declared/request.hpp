// One call of a declared operation, as both `Shared` and the oracle are asked to make it.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>
#include <functional>

#include "declared/operations.hpp"
#include "program/calls.hpp"

namespace refrace {

// A result: see detail::Shape.
using Words = boost::container::small_vector<std::int64_t, 3>;

struct Request {
  const Operation* operation = nullptr;
  ThreadId thread = 0;
  // By parameter: a value, a packed list, or the object of a Strong or a Token.
  std::array<std::uint32_t, detail::kMostParameters> arguments{};

  std::span<const detail::ParameterType> parameters() const {
    return {operation->parameters, static_cast<std::size_t>(operation->parameter_count)};
  }
  bool operator==(const Request&) const = default;
};

// A call under way. The target passes it back with each part of the result.
struct Invoking : detail::Invocation {
  // Fills in the arguments, apart from each Strong and Token.
  explicit Invoking(const Request& request) : Invocation{} {
    for (std::size_t i = 0; i < request.parameters().size(); ++i) {
      const detail::ParameterKind kind = request.parameters()[i].kind;
      detail::Argument& argument = arguments[i];
      if (kind != detail::ParameterKind::Items && kind != detail::ParameterKind::Numbers) {
        argument.values[argument.count++] = request.arguments[i];
        continue;
      }
      for (const std::uint32_t value : unpack_list(request.arguments[i])) {
        argument.values[argument.count++] = value;
      }
    }
  }

  bool run(const detail::ErasedCallable& callable) {
    return callable.call(callable.callable, this);
  }

  Words result;
  // Gives the object that a Strong in the result names.
  std::function<ObjectId(void* strong)> on_strong;
  // For `accepts`.
  std::function<const void*(ObjectId object)> strong_for;
};

}  // namespace refrace
