// The stages of a night that are an ordinary search of one target, with its findings going to the
// casebook. Both throw NoVerdict.
#pragma once

#include "cli/nightly/budget.hpp"
#include "cli/nightly/contender.hpp"
#include "cli/options.hpp"

namespace refrace {

// A moment of `refrace check`, for its verdict on whether this target can be checked at all.
void try_out(Contender& contender, const SearchOptions& options);

void stress(Contender& contender, const SearchOptions& options, const Budget& budget);

}  // namespace refrace
