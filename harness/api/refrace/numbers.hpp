// The parameters of declared operations that are plain numbers. See docs/operations.md.
#pragma once

#include <cstddef>
#include <optional>  // the cheapest header that declares std::hash

namespace refrace {
namespace detail {

// Only one way is implicit, or `found ? key : -1` would be ambiguous.
template <class Tag>
class Numeral {
 public:
  constexpr Numeral() noexcept = default;
  constexpr explicit Numeral(int value) noexcept : value_(value) {}
  constexpr operator int() const noexcept { return value_; }

 private:
  int value_ = 0;
};

struct NumberTag;
struct ThreadTag;
template <int N>
struct KeyTag;

}  // namespace detail

// From 1 to 32,767, and different for each argument.
using Number = detail::Numeral<detail::NumberTag>;
// From 0 to N-1. Keys repeat, so that threads collide.
template <int N>
using Key = detail::Numeral<detail::KeyTag<N>>;
// The caller's number: 0 for the set-up, and at most 64.
using ThreadId = detail::Numeral<detail::ThreadTag>;

}  // namespace refrace

template <class Tag>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): the type is ours, whatever Tag is
struct std::hash<refrace::detail::Numeral<Tag>> {
  std::size_t operator()(refrace::detail::Numeral<Tag> number) const noexcept {
    return static_cast<std::size_t>(static_cast<int>(number));
  }
};
