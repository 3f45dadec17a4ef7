// What the adapters of the libraries' containers share.
#pragma once

#include <refrace/target.hpp>

#include "../../references.hpp"

using refrace::Item;
using refrace::Number;

// The result of a call that fills in a T, and returns whether it did.
template <class T, class Call>
std::optional<T> filled_by(Call call) {
  T value{};
  if (!call(value)) return std::nullopt;
  return value;
}

// Takes over an Item on the heap, which a container of pointers has given back, or null.
inline std::optional<Item> unboxed(void* box) {
  if (box == nullptr) return std::nullopt;
  Item item = std::move(*static_cast<Item*>(box));
  delete static_cast<Item*>(box);
  return item;
}
