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

  void add(std::uint64_t site, Position at) {
    const auto index = static_cast<std::uint8_t>((site * kGoldenGamma) >> 56);
    Site& entry = sites_[index];
    if (entry.seen == 0) used_.push_back(index);
    ++entry.seen;
    if (entry.seen == 1 || random_.below(entry.seen) == 0) entry.at = at;
  }

  bool empty() const { return used_.empty(); }
  // A thread with few windows is as likely as one with many.
  Position pick(Random& random, std::uint32_t threads) const {
    constexpr int kTries = 8;
    const std::uint32_t thread = random.between(1, threads);
    Position at;
    for (int tries = 0; tries < kTries && at.thread != thread; ++tries) {
      at = sites_[random.pick(used_)].at;
    }
    return at;
  }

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
