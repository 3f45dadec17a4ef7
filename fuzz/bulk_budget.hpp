// Keeps bulk operations to a share of the search's steps. One that takes a count past 16 bits costs
// as much as thousands of ordinary executions, and shows nothing more about their schedules.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace refrace {

// A program is known by the sum of its counts. Each size has an account of its own, so that the
// largest do not starve the others.
class BulkBudget {
 public:
  bool affords(std::uint64_t repeats) const {
    const std::size_t size = size_of(repeats);
    return size == 0 || spent_[size] <= kSizes[size].advance + spent_[0] / kSizes[size].divisor;
  }
  void charge(std::uint64_t repeats, std::uint64_t steps) { spent_[size_of(repeats)] += steps; }

 private:
  struct Size {
    std::uint64_t most_repeats;
    std::uint64_t advance;  // in steps, so that a short search meets every size too
    std::uint64_t divisor;  // of the steps that ordinary programs have taken
  };
  static constexpr std::array<Size, 5> kSizes = {{{24, 0, 1},
                                                  {80, 50'000, 12},
                                                  {600, 100'000, 12},
                                                  {10'000, 50'000, 60},
                                                  {UINT64_MAX, 1'200'000, 20}}};

  static std::size_t size_of(std::uint64_t repeats) {
    return std::ranges::lower_bound(kSizes, repeats, {}, &Size::most_repeats) - kSizes.begin();
  }

  std::array<std::uint64_t, kSizes.size()> spent_{};
};

}  // namespace refrace
