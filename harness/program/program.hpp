// A program as plain data.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "program/op_table.hpp"

namespace refrace {

// 0 is no object. Those that a program's operations create are numbered in the order of its text.
using ObjectId = std::uint32_t;
// Reports and stragglers know an Item as an object too.
inline constexpr ObjectId kItemObjects = 1 << 16;
// 0 runs the set-up and the clean-up.
using ThreadId = std::uint8_t;

struct Op {
  OpCode code = 0;
  // By role: an index into Program::variables; a number; a word's index; a script's number or 0.
  std::array<std::uint32_t, kMaxOperands> arguments{};
  std::optional<std::int64_t> expected = std::nullopt;
  bool in_drain =
      false;  // it stands at the end of the set-up, and runs once the threads have ended

  const OpInfo& info() const { return op_info(code); }
  bool operator==(const Op&) const = default;
};

struct Variable {
  KindId kind;
  std::string name;

  bool operator==(const Variable&) const = default;
};

using Block = std::vector<Op>;

// Blocks are numbered: 0 is the set-up, then come the threads, then the scripts.
using BlockId = std::uint32_t;
inline constexpr BlockId kSetup = 0;

struct Program {
  std::vector<Variable> variables;
  std::vector<Block> blocks = {Block{}};
  std::uint32_t threads = 0;

  std::uint32_t scripts() const { return static_cast<std::uint32_t>(blocks.size()) - 1 - threads; }
  // Scripts are numbered from 1, like threads.
  BlockId script_block(std::uint32_t script) const { return threads + script; }
  bool is_thread(BlockId block) const { return block != kSetup && block <= threads; }
  bool is_script(BlockId block) const { return block > threads; }
  std::size_t size() const;
  OpSet ops_used() const;
  bool states_results() const;
  bool operator==(const Program&) const = default;
};

// Calls visit(operand, index of the variable) for each variable that the operation names.
template <class MaybeConstOp, class Visit>
void for_each_variable(MaybeConstOp& op, Visit visit) {
  const auto& operands = op.info().operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].is_variable()) visit(operands[i], op.arguments[i]);
  }
}

// The operation's script argument, or null if it takes none.
std::uint32_t* script_argument(Op& op);
std::uint32_t script_of(const Op& op);

// For each variable, the thread or script that names it. Cells, and handles that only the set-up
// names, get kSetup.
std::vector<BlockId> owners_of_variables(const Program& program);

// Whether each handle has at most one owner, and each script at most one object, made in set-up.
bool is_valid(const Program& program);

BlockId add_thread(Program& program);
BlockId add_script(Program& program);
// Removes a thread or a script, and renumbers the others.
void remove_block(Program& program, BlockId block);

// Forgets unused variables, and numbers and names the rest in order of appearance.
void rename_variables(Program& program);

}  // namespace refrace
