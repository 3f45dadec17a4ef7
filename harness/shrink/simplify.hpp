// Edits that keep a program's length, and make it plainer.
#pragma once

#include <optional>

#include "program/program.hpp"

namespace refrace {

void replace_variable(Program& program, std::uint32_t from, std::uint32_t to);

// The operation that every target has for copying a handle of this kind.
std::optional<OpCode> op_that_copies(KindId kind);

// Turns an operation into `code`, if that takes just its first inputs and needs no more of the
// target. Returns whether it did.
bool simplify_op(Program& program, BlockId block, std::size_t index, OpCode code);

}  // namespace refrace
