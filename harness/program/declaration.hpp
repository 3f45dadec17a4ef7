// The operations that adapters declare. Each joins the table of operations when an adapter or an
// .ops file first names it, and those that are written alike share a row.
#pragma once

#include <string>
#include <vector>

#include "program/lines.hpp"
#include "program/op_table.hpp"

namespace refrace {

// In the order of detail::ParameterKind. A `ThreadId` and a `Local` have no part in a program.
enum class Takes : std::uint8_t { Item, Number, Items, Numbers, Key, Strong, Token };

struct DeclaredParameter {
  Takes takes;
  std::uint32_t keys = 0;
};

// After so many calls of `filler` and so many of another operation, the next did something new.
struct Shrinking {
  OpCode filler;
  std::uint32_t filled;
  std::uint32_t taken;
};

// What only the adapter says of an operation, so a file stays good when its modifiers change. The
// driver has the defaults.
struct Habits {
  std::uint32_t role = 0;  // from 1, for `one_thread`
  bool waits = false;
  bool lock_free = false;
  bool changes = true;  // it may change the state
  bool answers = true;  // it has a result that is checked
  // How many calls of it, and of no other, came before one that did something new.
  std::vector<std::uint32_t> turning_points;
  std::vector<Shrinking> shrinkings = {};
};

struct Declaration {
  std::string name;
  std::vector<DeclaredParameter> parameters;
  bool gives_strong = false;
  Habits habits;

  // As a file has it: "insert(key<8>, item)", "get(key<2>) -> strong".
  std::string text() const;
  bool takes(Takes what) const;
  bool takes_fresh_values() const;
  bool involves_pointers() const {
    return gives_strong || takes(Takes::Strong) || takes(Takes::Token);
  }
};

inline constexpr std::uint32_t kMostKeys = 1 << 20;

// Reads the rest of the line as Declaration::text() writes it.
Declaration read_declaration(Line& line);
// Its row, which is made if need be. Throws std::length_error if the table is full.
OpCode declare_op(const Declaration& declaration);
// For a worker, which must use the driver's code.
void declare_op_as(OpCode code, const Declaration& declaration);
const OpSet& declared_ops();

}  // namespace refrace
