// Notices a thread that keeps doing the same thing to no effect.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "memory/access.hpp"
#include "program/random.hpp"

namespace refrace {

class SpinDetector {
 public:
  void reset() { seen_ = repeats_ = 0; }

  void observe(const Access& access) {
    if (access.changes()) return reset();
    const std::uint64_t print = mix(reinterpret_cast<std::uintptr_t>(access.pc) * kGoldenGamma +
                                    reinterpret_cast<std::uintptr_t>(access.address) +
                                    (std::uint64_t(access.before) << 20));
    const auto end = recent_.begin() + std::min<std::size_t>(seen_, recent_.size());
    if (std::find(recent_.begin(), end, print) != end) {
      ++repeats_;
    } else {
      addresses_[seen_ % recent_.size()] = access.address;
      recent_[seen_++ % recent_.size()] = print;
      repeats_ = 0;
    }
  }

  // One repeat is not a spin: checking a value twice is common.
  bool spinning() const { return repeats_ >= 2; }
  bool has_looked_at(const volatile void* address) const {
    return std::count(addresses_.begin(),
                      addresses_.begin() + std::min<std::size_t>(seen_, recent_.size()),
                      address) != 0;
  }

 private:
  std::array<std::uint64_t, 8> recent_{};
  std::array<const volatile void*, 8> addresses_{};
  std::uint32_t seen_ = 0;
  std::uint32_t repeats_ = 0;
};

}  // namespace refrace
