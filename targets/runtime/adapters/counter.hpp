// One object with low limits, and the references that threads take to it.
#pragma once

#include <type_traits>

#include "declare.hpp"

namespace under_test {

struct LowLimits : Config {
  static constexpr std::uint32_t kStrongMax = calls::kLowLimit;
  static constexpr std::uint32_t kUnownedMax = calls::kLowLimit;
  static constexpr std::uint32_t kWeakMax = calls::kLowLimit;
  static constexpr std::size_t kArcCountMax = calls::kLowLimit;
};

// A Counter has the members `strong` and `weak`, the functions `upgrade` and `downgrade`, and a
// type `Unowned`, which may be void.
template <class Counter>
class LimitCalls {
  using Strong = decltype(Counter::strong);
  using Weak = decltype(Counter::weak);
  using Unowned = Counter::Unowned;
  static constexpr bool kHasUnowned = !std::is_void_v<Unowned>;

  static void* take(const Counter& counter, calls::Way way) {
    if constexpr (kHasUnowned) {
      if (way == calls::Way::Unown) return new Unowned(counter.strong);
    }
    if (way == calls::Way::Clone) return new Strong(counter.strong);
    if (way == calls::Way::Upgrade) return new Strong(counter.upgrade());
    return new Weak(way == calls::Way::Downgrade ? counter.downgrade() : counter.weak);
  }

  static void give_back(calls::Way way, void* reference) {
    if (way <= calls::Way::Upgrade) {
      delete static_cast<Strong*>(reference);
    } else if (way <= calls::Way::CloneWeak) {
      delete static_cast<Weak*>(reference);
    } else if constexpr (kHasUnowned) {
      delete static_cast<Unowned*>(reference);
    }
  }

  static constexpr calls::Limits kCalls = {
      .has_unowned = kHasUnowned,
      .take =
          [](void* counter, calls::Way way, void*& reference) {
            return outcome_of([&] { reference = take(as<Counter>(counter), way); });
          },
      .give_back = give_back,
  };

 public:
  static void declare() {
    refrace::detail::declare_cell<Counter>("Counter");
    declare_calls<kCalls>("limits");
  }
};

}  // namespace under_test
