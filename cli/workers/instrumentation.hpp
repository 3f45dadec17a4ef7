// Tells whether a target's counting was compiled with our instrumentation.
#pragma once

#include "cli/workers/built_target.hpp"

namespace refrace {

inline constexpr const char* kNotInstrumented =
    "clone and drop met no instrumented atomic or lock, so the library was not instrumented and "
    "nothing was really checked. Compile its sources with the adapter, after `--`, or build it "
    "with `refrace flags`; or, if you have only a binary, add "
    "`static constexpr bool prebuilt = true;` to the adapter";

enum class Counting : std::uint8_t {
  Seen,
  // The probe failed, or could not tell for this adapter.
  Unknown,
  // Only the lock is known to be in code that was not instrumented. The count may be outside it.
  UnderUnseenLock,
  // A clean search has checked nothing, and a data race may be ordered by what TSan cannot see.
  Unseen,
};

// Runs one small program on a worker of its own.
Counting counting_of(const BuiltTarget& built);

}  // namespace refrace
