// Whether a file that was given by its path is an adapter or a test.
#pragma once

#include "cli/base/profile.hpp"
#include "cli/targets/catalogue.hpp"

namespace refrace {

// Compiles it as a worker of that profile needs it, so that the work is not lost. One that reads
// <refrace/target.hpp> is an adapter, whatever is wrong with it. Throws UsageError.
bool is_adapter(const Target& target, Profile profile);

}  // namespace refrace
