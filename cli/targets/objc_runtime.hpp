// The reference runtime, for a test that is in Objective-C.
#pragma once

#include "cli/targets/catalogue.hpp"

namespace refrace {

// Adds to `given` what its files need to compile for the runtime, and returns the runtime's own
// sources and flags. Those are none if there is no Objective-C, or it names another runtime.
SortedArguments supply_objc_runtime(const Target& target, SortedArguments& given);

}  // namespace refrace
