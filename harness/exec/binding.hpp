// What the target declared of itself: its types, functions and traits, by name.
#pragma once

#include <optional>
#include <refrace/detail/abi.hpp>
#include <string_view>
#include <utility>
#include <vector>

#include "model/model.hpp"

namespace refrace {

using detail::Destination;
using detail::ErasedType;

namespace binding {

// Null, or nothing, where the target has none of that name.
const ErasedType* type(std::string_view name);
detail::ErasedFunction function(std::string_view name);
std::optional<std::string_view> trait(std::string_view name);

// Of every entry, in the order declared.
std::vector<std::string_view> names();
Traits traits();
// The operations whose needs the target meets.
OpSet supported_ops();

}  // namespace binding

// A function of the target's, looked up at its first call. A row lists it in `needs`.
template <class Signature>
class Primitive;

template <class Result, class... Parameters>
class Primitive<Result(Parameters...)> {
 public:
  constexpr explicit Primitive(std::string_view name) : name_(name) {}

  Result operator()(Parameters... arguments) const {
    // Relaxed: threads that race here store the same value, and what it points to never changes.
    detail::ErasedFunction found = __atomic_load_n(&found_, __ATOMIC_RELAXED);
    if (found == nullptr) {
      found = binding::function(name_);
      __atomic_store_n(&found_, found, __ATOMIC_RELAXED);
    }
    return reinterpret_cast<Result (*)(Parameters...)>(found)(arguments...);
  }

 private:
  std::string_view name_;
  mutable detail::ErasedFunction found_ = nullptr;
};

}  // namespace refrace
