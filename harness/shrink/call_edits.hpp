// Smaller programs of declared operations, for the shrinker to try.
#pragma once

#include <vector>

#include "program/program.hpp"

namespace refrace {

// Each has the same lines in its threads, so a schedule still fits it. The boldest come first.
std::vector<Program> with_fewer_calls(const Program& program);

// For a program with no thread: its calls as those of one, which is how a reader expects them.
Program on_one_thread(Program program);

}  // namespace refrace
