// The text of a call of a declared operation: `insert(3, 17) times 40`.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "program/lines.hpp"
#include "program/program.hpp"

namespace refrace {

// The operations that a file declares, by their names in lower case.
using FileDeclarations = std::map<std::string, OpCode>;

// Reads the rest of an `operation` line.
void add_declaration(Line& line, FileDeclarations& declarations);

// Whether the line goes on with a name and a bracket.
bool sees_call(const Line& line);

struct CallText {
  OpCode code;
  // A word for each operand after the result: a handle's name, or the operand as a number.
  std::vector<std::string> arguments;
};
// Reads up to any `=>`.
CallText read_call(Line& line, const FileDeclarations& declarations);

// Without the handle that takes its result.
void append_call(std::string& text, const Program& program, const Op& op);

}  // namespace refrace
