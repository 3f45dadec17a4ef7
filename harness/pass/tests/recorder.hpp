// Stands in for the engine: does what each hook is asked, on one thread, and writes it down.
#pragma once

#include <string>

#include "cases.hpp"

namespace refrace::pass::test {

struct Interference {
  bool spurious_failures = false;
  // Another thread adds one to a word, just before so many updates of it end.
  int overtakings = 0;
};

// Runs the case, and gives its events with a space between.
std::string record(const Case& recorded, State& state, Interference interference = {});

// What refrace_call was last given.
const void* last_callee();

}  // namespace refrace::pass::test
