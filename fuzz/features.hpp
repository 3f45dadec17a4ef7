// The features of an execution that the scheduler does not see.
#pragma once

#include <span>

#include "model/history.hpp"
#include "sched/interleaving_coverage.hpp"

namespace refrace {

void clear_edge_counts();
// The edges of the target's code since then, each with whether it was taken once, twice or more.
void add_edges(InterleavingCoverage& coverage, const Moment& end);

// A result, or an operation inside a destructor, can be new where no branch of the target is.
void add_results(InterleavingCoverage& coverage, const Program& program, const History& history,
                 const Moment& end);

// libFuzzer then counts them for the input that is running.
void show_to_libfuzzer(std::span<const Feature> features);

}  // namespace refrace
