// The places in one execution at which a thread had just made an access, and so may hold a value
// that another could make stale. One is kept for each place in the code, so that a loop, or an
// operation that every program has, weighs no more than a line that ran once.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "program/random.hpp"
#include "program/schedule.hpp"

namespace refrace {

class Windows {
 public:
  void begin_execution(std::uint64_t seed) {
    for (const std::uint8_t index : used_) sites_[index].seen = 0;
    used_.clear();
    random_ = Random(seed);
  }

  void add(std::uint64_t site, const Position& at) {
    const auto index = static_cast<std::uint8_t>((site * kGoldenGamma) >> 56);
    Site& entry = sites_[index];
    if (entry.seen == 0) used_.push_back(index);
    if (++entry.seen == 1 || random_.below(entry.seen) == 0) entry.at = at;
  }

  bool empty() const { return used_.empty(); }
  Position pick(Random& random) const { return sites_[random.pick(used_)].at; }

 private:
  struct Site {
    std::uint32_t seen = 0;
    Position at;
  };

  std::array<Site, 256> sites_{};
  std::vector<std::uint8_t> used_;
  Random random_{0};
};

}  // namespace refrace
