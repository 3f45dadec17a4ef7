// Tells whether a target's counting was compiled with our instrumentation.
#pragma once

#include "cli/subject.hpp"

namespace refrace {

inline constexpr const char* kNotInstrumented =
    "clone and drop never met an atomic or a lock, so the library was not instrumented and nothing "
    "was really checked. Compile its sources with the adapter, after `--`, or build it with "
    "`refrace flags`; or, if its atomics are in assembly or in a binary, add "
    "`static constexpr bool prebuilt = true;` to the adapter";

// If so, a clean search has checked nothing, and a data race may be ordered by what TSan cannot
// see. Runs one small program on a worker of its own.
bool counts_unseen(const Subject& subject);

}  // namespace refrace
