// The driver's side of a complete search: its options, and whether it really saw everything.
#pragma once

#include <span>

#include "cli/search/options.hpp"
#include "cli/workers/built_target.hpp"
#include "report/summary.hpp"

namespace refrace {

inline constexpr double kDefaultSecondsToComplete = 600;

// The reduction rests on our own race check. Throws UsageError for another profile.
void require_full_profile(SearchOptions& options, const std::string& what);

Target for_complete_search(Target target);

// Once the summary has all else. A search that is clean but incomplete gets no verdict.
void judge_completeness(Summary& summary, BuiltTarget& built, std::span<Worker* const> workers);

}  // namespace refrace
