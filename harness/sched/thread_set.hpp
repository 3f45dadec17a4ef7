// A set of threads, by their slots.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>
#include <optional>

#include "program/limits.hpp"
#include "program/program.hpp"

namespace refrace {

class ThreadSet {
 public:
  void add(ThreadId thread) {
    size_ += has(thread) ? 0 : 1;
    words_[thread / 64] |= bit(thread);
  }
  void remove(ThreadId thread) {
    size_ -= has(thread) ? 1 : 0;
    words_[thread / 64] &= ~bit(thread);
  }
  bool has(ThreadId thread) const { return (words_[thread / 64] & bit(thread)) != 0; }
  bool empty() const { return size_ == 0; }
  bool has_several() const { return size_ > 1; }
  std::uint32_t size() const { return size_; }

  // A bit for each, unless one has this slot or a later one. It is less than 64.
  std::optional<std::uint64_t> as_bits_below(std::size_t slot) const {
    const bool fits = words_[0] >> slot == 0 &&
                      std::all_of(words_.begin() + 1, words_.end(), std::logical_not<>());
    return fits ? std::optional(words_[0]) : std::nullopt;
  }

  ThreadSet without(ThreadId thread) const {
    ThreadSet rest = *this;
    rest.remove(thread);
    return rest;
  }

  // Counting from 0, in order of id.
  ThreadId nth(std::uint32_t n) const {
    for (std::size_t word = 0; word < kWords; ++word) {
      for (std::uint64_t rest = words_[word]; rest != 0; rest &= rest - 1) {
        if (n-- == 0) return lowest(word, rest);
      }
    }
    return 0;
  }

  // The next in a ring, which is `thread` itself only if there is no other.
  ThreadId after(ThreadId thread) const {
    std::size_t word = thread / 64;
    std::uint64_t later = words_[word] & ~(2 * bit(thread) - 1);
    while (later == 0 && ++word < kWords) later = words_[word];
    return later != 0 ? lowest(word, later) : nth(0);
  }

  // Those that are members when it is called.
  template <class Visit>
  void for_each(Visit visit) const {
    const auto words = words_;
    for (std::size_t word = 0; word < kWords; ++word) {
      for (std::uint64_t rest = words[word]; rest != 0; rest &= rest - 1) visit(lowest(word, rest));
    }
  }

 private:
  static constexpr std::size_t kWords = (kThreadSlots + 63) / 64;

  static std::uint64_t bit(ThreadId thread) { return std::uint64_t{1} << thread % 64; }
  static ThreadId lowest(std::size_t word, std::uint64_t bits) {
    return 64 * word + std::countr_zero(bits);
  }

  std::array<std::uint64_t, kWords> words_{};
  std::uint32_t size_ = 0;
};

}  // namespace refrace
