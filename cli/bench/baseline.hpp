// Results as JSON. What --json prints is a baseline too, with the comparison added.
#pragma once

#include "cli/bench/results.hpp"
#include "cli/files.hpp"

namespace refrace::bench {

// Both throw UsageError, which names the cause.
Results read_baseline(const fs::path& file);
void write_baseline(const fs::path& file, const Results& results);

std::string outcome_json(const Results& results, const Comparison& comparison);

}  // namespace refrace::bench
