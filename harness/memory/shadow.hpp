// A number for each aligned 8 bytes of the address space, 0 until it is set.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "program/random.hpp"

namespace refrace {

inline constexpr std::uintptr_t kGranule = 8;

// Calls `visit(granule, bytes)` for each granule of a range, with a bit for each byte in the range.
template <class Visit>
[[gnu::always_inline]] inline void for_each_granule(std::uintptr_t begin, std::size_t size,
                                                    Visit visit) {
  for (const std::uintptr_t end = begin + size; begin < end;) {
    const std::uintptr_t granule = begin & ~(kGranule - 1);
    const std::uintptr_t stop = std::min(end, granule + kGranule);
    visit(granule, static_cast<std::uint8_t>(((1U << (stop - begin)) - 1) << (begin - granule)));
    begin = stop;
  }
}

class Shadow {
 public:
  Shadow() { clear(); }

  // In constant time. It shrinks too, or each small execution after a large one would miss the
  // cache.
  void clear() {
    resize(std::max(kLeastBits, static_cast<int>(std::bit_width(2 * used_.size()))));
    used_.clear();
  }

  // The reference lasts until the next call.
  std::uint32_t& operator[](std::uintptr_t granule) {
    Line* line = &find(granule / kLineBytes);
    if (line->generation != generation_) line = &add(granule / kLineBytes);
    return line->values[granule % kLineBytes / kGranule];
  }

  // Calls `visit(granule, value)` for those of a range that are set. A large range takes no longer
  // than there are lines in use.
  template <class Visit>
  void for_each_set(std::uintptr_t begin, std::size_t size, Visit visit) {
    if (size == 0) return;
    const std::uintptr_t last = begin + size - 1;
    const auto visit_line = [&](Line& line) {
      for (std::size_t i = 0; i < line.values.size(); ++i) {
        const std::uintptr_t granule = line.number * kLineBytes + i * kGranule;
        if (line.values[i] != 0 && granule + kGranule > begin && granule <= last) {
          visit(granule, line.values[i]);
        }
      }
    };
    if (size / kLineBytes > used_.size()) {
      for (const std::uint32_t index : used_) visit_line(lines_[index]);
      return;
    }
    for (std::uintptr_t number = begin / kLineBytes; number <= last / kLineBytes; ++number) {
      if (Line& line = find(number); line.generation == generation_) visit_line(line);
    }
  }

 private:
  static constexpr std::uintptr_t kLineBytes = 64;

  static constexpr int kLeastBits = 8;

  struct Line {
    std::uintptr_t number = 0;
    std::uint64_t generation = 0;  // any but the current one: vacant
    std::array<std::uint32_t, kLineBytes / kGranule> values{};
  };

  // The line, or the vacancy where it belongs.
  Line& find(std::uintptr_t number) {
    // Neighbours stay together, for the cache.
    constexpr std::uintptr_t kTogether = 4;
    for (std::size_t index =
             ((number / kTogether * kGoldenGamma) >> (64 - bits_)) + number % kTogether;
         ; ++index) {
      Line& line = lines_[index & last_];
      if (line.generation != generation_ || line.number == number) return line;
    }
  }

  Line& add(std::uintptr_t number) {
    if (2 * used_.size() > last_) grow();
    Line& line = find(number) = {number, generation_, {}};
    used_.push_back(&line - lines_.data());
    return line;
  }

  // Leaves every line vacant.
  void resize(int bits) {
    ++generation_;
    bits_ = bits;
    last_ = (std::size_t{1} << bits) - 1;
    if (lines_.size() <= last_) lines_.resize(last_ + 1);
  }

  void grow() {
    moving_.clear();
    for (const std::uint32_t index : used_) moving_.push_back(lines_[index]);
    used_.clear();
    resize(bits_ + 2);
    for (const Line& line : moving_) add(line.number).values = line.values;
  }

  std::vector<Line> lines_;  // open addressing, up to `last_`
  std::size_t last_ = 0;
  int bits_ = 0;
  std::vector<Line> moving_;
  std::vector<std::uint32_t> used_;
  std::uint64_t generation_ = 0;
};

}  // namespace refrace
