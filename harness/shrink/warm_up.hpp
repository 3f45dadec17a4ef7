// Stands in for the earlier executions that a finding needed.
#pragma once

#include "program/program.hpp"
#include "program/random.hpp"

namespace refrace {

// Starts the set-up, and at times each thread, with a few objects that are made and dropped again,
// in a random order. A target's pools, generation counts and tables then differ from those of a
// fresh process.
void add_warm_up(Program& program, Random& random);

}  // namespace refrace
