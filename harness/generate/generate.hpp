// New programs, from nothing or from others. Every result is valid, and uses only `allowed`.
#pragma once

#include "program/program.hpp"
#include "program/random.hpp"
#include "program/schedule.hpp"

namespace refrace {

// Mostly small programs on one or two objects. Each draws on its own random subset of the
// operations (swarm testing: Groce et al., ISSTA 2012). `threads` 0 leaves the number to chance.
Program generate(Random& random, const OpSet& allowed, std::uint32_t threads = 0);

void mutate(Program& program, Random& random, const OpSet& allowed);
// Makes a schedule of `before` one of its mutation, with each decision in the operation that it
// was.
void carry_over(Schedule& schedule, const Program& before, const Program& after);

}  // namespace refrace
