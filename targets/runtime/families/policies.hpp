// What other families need of the model of association policies.
#pragma once

#include "runtime_families/support.hpp"

namespace refrace::runtime {

// One more than the largest key that the program's general operations can have set.
std::uint32_t general_keys(const Program& program);
// Removes every association of the first argument. The second is general_keys().
Objection remove_all_step(Model& model, const Call& call);

}  // namespace refrace::runtime
