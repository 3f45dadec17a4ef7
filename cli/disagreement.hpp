// Runs the same sequential programs on two targets, and follows up the first that they disagree on.
#pragma once

#include "cli/campaign.hpp"

namespace refrace {

// The plan's programs that have at most one thread, and generated ones unless its job runs only
// those given. The summary has a `comparison`; its finding, if any, is shrunk and saved.
Summary compare_sequential_programs(const std::array<Subject*, 2>& subjects,
                                    const SearchOptions& options, const Plan& plan);

}  // namespace refrace
