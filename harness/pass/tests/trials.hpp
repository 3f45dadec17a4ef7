// Runs the cases beside their native twins.
#pragma once

#include <vector>

#include "cases.hpp"

namespace refrace::pass::test {

// All but the native ones.
std::vector<const Case*> instrumented_cases();

// Full of the values at which flags change, and of equal ones.
const std::vector<State>& starting_states();

const Case& native_twin(const Case& instrumented);

State result_of(const Case& one, State state);

}  // namespace refrace::pass::test
