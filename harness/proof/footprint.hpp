// What one move of a thread touches: all that decides whether it commutes with another's.
#pragma once

#include <bitset>
#include <cstdint>

namespace refrace {

// A facility, four bytes of memory, or the freed blocks of one size. Several may share a number,
// which costs only executions.
using LocationId = std::uint8_t;
inline constexpr std::size_t kLocationIds = 256;

struct Footprint {
  std::bitset<kLocationIds> reads;
  std::bitset<kLocationIds> writes;
  bool touches_all = false;
  // Of x86's store buffers. Two drains commute.
  bool drains = false;
  bool sees_buffers = false;
  // A death in the history is both.
  bool begins_call = false;
  bool ends_call = false;

  void add(LocationId location, bool writing) { (writing ? writes : reads)[location] = true; }
  void add(const Footprint& other) {
    reads |= other.reads;
    writes |= other.writes;
    touches_all |= other.touches_all;
    drains |= other.drains;
    sees_buffers |= other.sees_buffers;
    begins_call |= other.begins_call;
    ends_call |= other.ends_call;
  }
  bool touches_anything() const { return touches_all || reads.any() || writes.any(); }
  bool operator==(const Footprint&) const = default;
};

inline bool conflict(const Footprint& a, const Footprint& b) {
  return ((a.writes & (b.reads | b.writes)) | (a.reads & b.writes)).any() || a.touches_all ||
         b.touches_all || (a.drains && b.sees_buffers) || (a.sees_buffers && b.drains);
}

// Whether the other order could show what this one cannot. A call that ends before another begins
// leaves fewer ways to explain their results, so the order in which they overlap adds nothing.
inline bool is_worth_reversing(const Footprint& earlier, const Footprint& later) {
  return (earlier.begins_call && later.ends_call) || conflict(earlier, later);
}

}  // namespace refrace
