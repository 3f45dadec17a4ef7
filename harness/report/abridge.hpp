// What an interleaving leaves out, so that the steps that matter can be seen.
#pragma once

#include <span>
#include <vector>

#include "report/failing_step.hpp"
#include "report/finding_view.hpp"

namespace refrace {

// For each traced access, whether it is to a location that concerns no other thread, and has no
// part in the failure.
std::vector<bool> private_accesses(const Finding& finding, std::span<const FailingStep> failing);

// Folds lines that repeat. If it is still long, it keeps its start, its end and what leads to a
// failure, with a Gap between.
std::vector<Moment> abridged(const std::vector<Moment>& moments);

}  // namespace refrace
