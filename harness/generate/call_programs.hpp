// Programs of declared operations. They know nothing of a container but its operations' signatures
// and Habits. `allowed` must have such an operation.
#pragma once

#include <vector>

#include "program/program.hpp"
#include "program/random.hpp"

namespace refrace {

// A set-up that brings the container to some size or position, a few calls on each thread, and a
// drain that brings to light what they left. `threads` 0 leaves the number to chance.
Program generate_calls(Random& random, const OpSet& allowed, std::uint32_t threads);

// What a search runs first, in this order, none on more than one thread: random calls, which show
// what is wrong without any race; and long fills, which show where the container changes shape.
std::vector<Program> opening_programs(Random& random, const OpSet& allowed);

}  // namespace refrace
