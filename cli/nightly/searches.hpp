// The parts of a night that are the searches of `check` and `stress`. All throw NoVerdict.
#pragma once

#include "cli/nightly/budget.hpp"
#include "cli/nightly/night_target.hpp"
#include "cli/search/options.hpp"

namespace refrace {

// A moment of `refrace check`, for its verdict on whether this target can be checked at all.
void try_out(NightTarget& night_target, const SearchOptions& options);
void get_second_opinion(NightTarget& night_target, const SearchOptions& options,
                        const Budget& budget);
void stress(NightTarget& night_target, const SearchOptions& options, const Budget& budget);

}  // namespace refrace
