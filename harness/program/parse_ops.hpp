// Reads the operations of a program. No variable is declared: its kind follows from its uses.
#pragma once

#include <vector>

#include "program/lines.hpp"
#include "program/program.hpp"

namespace refrace {

// `lines` has the lines of each block, by BlockId. Throws ParseError.
Program parse_blocks(std::vector<std::vector<Line>> lines, std::uint32_t threads);

}  // namespace refrace
