// A baseline: results as JSON, and changes to part of them. What --json prints is a baseline too,
// with the comparison added.
#pragma once

#include "cli/base/files.hpp"
#include "cli/bench/results.hpp"

namespace refrace::bench {

// Throws UsageError, which names the cause.
Results read_baseline(const fs::path& file);
// Throws as reject_write() does.
void write_baseline(const fs::path& file, const Results& results);

std::string print_baseline(const Results& results);
std::string results_json(const Results& results, const Comparison& comparison);

// `fresh`, and what `old` has of other targets, or of operations that the effort left out. Throws
// UsageError if a target would then have counts from two compilers.
Results replace_measured(const Results& old, Results fresh, const Effort& effort);

// A baseline with no `rough_atomics` has that count for its `atomics`. This restates it for a
// comparison with `fresh`, which then shows a rise or a fall only where the rough counts do.
void restate_atomics(Results& baseline, const Results& fresh);

// Takes from `fresh` what the baseline cannot judge: the operations that it lacks, the
// instructions of another compiler, and atomics that it counted roughly. Returns whether there were
// any.
bool fill_gaps(Results& baseline, const Results& fresh);

}  // namespace refrace::bench
