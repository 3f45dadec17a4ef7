// For the libraries that spell shared_ptr and its aliasing constructor as std does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <refrace/target.hpp>
#include <utility>

// A handle points to the first byte of its payload, and an alias to the second. So an object is no
// larger than those of the other targets, with which `refrace bench` compares it.
template <template <class> class SharedPtr>
struct Aliasing {
  using Strong = SharedPtr<std::byte>;

  static constexpr bool keeps_on_self_move = true;
  static constexpr bool survives_bad_alloc = true;

  static Strong first_byte_of(SharedPtr<refrace::Payload>&& owner) {
    auto* first = reinterpret_cast<std::byte*>(owner.get());
    return {std::move(owner), first};
  }
  static Strong alias(const Strong& strong) { return {strong, strong.get() + 1}; }
  static refrace::Payload& payload(const Strong& strong) {
    const auto offset = reinterpret_cast<std::uintptr_t>(strong.get()) % alignof(refrace::Payload);
    return *reinterpret_cast<refrace::Payload*>(strong.get() - offset);
  }
};
