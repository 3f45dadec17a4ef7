// The forms of an operation, which differ in where its result goes, and which of them a search of
// every program may leave out. Plain data.
#pragma once

#include <bitset>
#include <compare>

#include "program/op_table.hpp"

namespace refrace {

enum class Into : std::uint8_t {
  NewHandle,   // or it has no result
  Source,      // `a = clone a`
  SameObject,  // another handle, which names the object that the result does
  OtherObject,
};

using FormId = std::uint16_t;
inline constexpr std::size_t kWaysInto = 4;
inline constexpr std::size_t kForms = kMaxOpCodes * kWaysInto;

constexpr FormId form_of(OpCode code, Into into) {
  return code * kWaysInto + static_cast<std::size_t>(into);
}
constexpr OpCode code_of(FormId form) { return form / kWaysInto; }
constexpr Into into_of(FormId form) { return static_cast<Into>(form % kWaysInto); }

// What the smallest programs have shown, by which larger ones are like others.
struct Likenesses {
  std::bitset<kForms> redundant;   // it does what another form does, or nothing
  std::bitset<kForms> separable;   // it does to each of two objects what some form does to one
  bool objects_are_apart = false;  // threads on different objects never meet
};

// Up to this many operations every program is searched, and the calls are watched.
inline constexpr std::uint32_t kOpsToLearnFrom = 2;

// A sequence of accesses, as a polynomial hash, so that two of them can be joined.
struct CallShape {
  std::uint64_t hash = 0;
  std::uint64_t weight = 1;  // of whatever comes before

  CallShape then(const CallShape& next) const {
    return {hash * next.weight + next.hash, weight * next.weight};
  }
  auto operator<=>(const CallShape&) const = default;
};

}  // namespace refrace
