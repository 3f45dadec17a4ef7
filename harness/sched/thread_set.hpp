// A set of the threads 0 to kMaxThreads.
#pragma once

#include <bit>
#include <cstdint>

#include "memory/access.hpp"
#include "program/program.hpp"

namespace refrace {

class ThreadSet {
 public:
  void add(ThreadId thread) { bits_ |= bit(thread); }
  void remove(ThreadId thread) { bits_ &= ~bit(thread); }
  bool has(std::uint32_t thread) const { return (bits_ & bit(thread)) != 0; }
  bool empty() const { return bits_ == 0; }
  bool has_several() const { return (bits_ & (bits_ - 1)) != 0; }
  std::uint32_t size() const { return std::popcount(low(bits_)) + std::popcount(low(bits_ >> 64)); }

  ThreadSet without(ThreadId thread) const {
    ThreadSet rest = *this;
    rest.remove(thread);
    return rest;
  }

  // Counting from 0, in order of id.
  ThreadId nth(std::uint32_t n) const {
    Word128 rest = bits_;
    for (; n > 0; --n) rest &= rest - 1;
    return lowest(rest);
  }

  // The next in a ring, which is `thread` itself only if there is no other.
  ThreadId after(ThreadId thread) const {
    const Word128 later = bits_ & ~(bit(thread + 1) - 1);
    return lowest(later != 0 ? later : bits_);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (Word128 rest = bits_; rest != 0; rest &= rest - 1) visit(lowest(rest));
  }

 private:
  static Word128 bit(std::uint32_t thread) { return Word128{1} << thread; }
  static std::uint64_t low(Word128 bits) { return static_cast<std::uint64_t>(bits); }
  static ThreadId lowest(Word128 bits) {
    return low(bits) != 0 ? std::countr_zero(low(bits)) : 64 + std::countr_zero(low(bits >> 64));
  }

  Word128 bits_ = 0;
};

}  // namespace refrace
