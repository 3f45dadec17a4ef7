// Reads the operations of a program. No variable is declared: its kind follows from its uses.
#pragma once

#include <vector>

#include "program/call_syntax.hpp"
#include "program/lines.hpp"
#include "program/program.hpp"

namespace refrace {

struct ProgramText {
  std::vector<std::vector<Line>> blocks;  // in the order of Program::blocks
  std::uint32_t threads = 0;
  std::size_t drain = 0;  // how many of the set-up's last lines belong to the drain
};

Program parse_blocks(ProgramText text, const FileDeclarations& declarations);

}  // namespace refrace
