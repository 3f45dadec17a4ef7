// The threads of a program that is being enumerated. The handles that they begin with follow from
// what they use: the set-up supplies each that an operation needs and its thread does not have.
#pragma once

#include <boost/container/static_vector.hpp>

#include "enumerate/forms.hpp"
#include "program/program.hpp"

namespace refrace {

inline constexpr std::uint32_t kMostEnumeratedOps = 12;
inline constexpr std::uint32_t kMostEnumeratedThreads = 4;

inline constexpr OpCode kMostCellsOfKind = 2;

// In a larger program the main thread keeps no handle beside one that another thread keeps too.
inline constexpr std::uint32_t kOpsWithSpareOwners = 3;

struct Scope {
  std::uint32_t ops = 0;
  std::uint32_t threads = 0;  // at most
  Likenesses likenesses;
  // Only those with one object and one cell of a kind, no assignment, and no owner beside them.
  bool only_plain = false;
};

// Where a handle's value comes from: one of the set-up's objects, or a line of its own thread.
using Origin = std::uint8_t;
inline constexpr Origin kNoObject = 0;
inline constexpr Origin kMostObjects = 2;
constexpr Origin origin_of_line(std::size_t place_in_thread) {
  return kMostObjects + 1 + place_in_thread;
}

// Handles of one sort are taken to be alike.
struct Sort {
  KindId kind = 0;
  Origin origin = kNoObject;
  OpCode variety = 0;  // the optional operation that it comes by, such as `alias`; a cell's number

  auto operator<=>(const Sort&) const = default;
};

struct Draft {
  struct Line {
    FormId form;
    std::uint8_t thread;                               // from 1
    std::array<std::uint8_t, kMaxOperands> arguments;  // a list has its length
    std::array<Sort, kMaxOperands> sorts;              // of the handles, as they were before
  };
  struct Handle {
    Sort sort;
    std::uint8_t variable;
  };

  boost::container::static_vector<Line, kMostEnumeratedOps> lines;
  // With the origin of a supplied handle. A cell has none.
  boost::container::static_vector<Sort, kMostEnumeratedOps * kMaxOperands> variables;
  boost::container::static_vector<Handle, kMostEnumeratedOps * kMaxOperands>
      held;  // by the last thread
  std::array<std::uint8_t, kMostEnumeratedThreads + 1> lengths{};
  std::uint8_t threads = 1;
  Origin objects = 0;
};

}  // namespace refrace
