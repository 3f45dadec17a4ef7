// Changes part of a baseline, and leaves the rest as it was.
#pragma once

#include "cli/bench/results.hpp"

namespace refrace::bench {

// `fresh`, and what `old` has of other targets, or of operations that the effort left out. Throws
// UsageError if a target would then have counts from two compilers.
Results replace_measured(const Results& old, Results fresh, const Effort& effort);

// Takes from `fresh` what the baseline cannot judge: the operations that it lacks, and the
// instructions of another compiler. Returns whether there were any.
bool fill_gaps(Results& baseline, const Results& fresh);

}  // namespace refrace::bench
