// Estimates how many distinct hashes it was given, to about 1%, in constant memory: HyperLogLog
// (Flajolet et al., 2007).
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace refrace {

class DistinctCounter {
 public:
  void add(std::uint64_t hash) {
    std::uint8_t& rank = ranks_[hash % kBuckets];
    rank = std::max<std::uint8_t>(rank, std::countl_zero(hash | (kBuckets - 1)) + 1);
  }

  void merge(const DistinctCounter& other) {
    for (std::size_t i = 0; i < kBuckets; ++i) ranks_[i] = std::max(ranks_[i], other.ranks_[i]);
  }

  std::uint64_t estimate() const {
    double sum = 0;
    for (const std::uint8_t rank : ranks_) sum += std::ldexp(1.0, -rank);
    const auto empty = static_cast<double>(std::ranges::count(ranks_, 0));
    constexpr double kCount = kBuckets;
    const double raw = 0.7213 / (1 + 1.079 / kCount) * kCount * kCount / sum;
    // While few buckets are used, how many are still empty says more.
    return std::llround(raw < 2.5 * kCount && empty > 0 ? kCount * std::log(kCount / empty) : raw);
  }

 private:
  static constexpr std::size_t kBuckets = 16384;
  std::array<std::uint8_t, kBuckets> ranks_{};
};

}  // namespace refrace
