// Whether a search that found nothing did enough for that to be a verdict.
#pragma once

#include <cstdint>
#include <string>

#include "cli/search/options.hpp"
#include "report/summary.hpp"

namespace refrace {

inline constexpr std::uint64_t kFewestExecutions = 1000;

// Why so many executions give no verdict. Empty if they are enough, or all that `--executions`
// asked for. `options` are the user's: search() does not ask, since it may be one part of a run.
std::string why_too_few(std::uint64_t executions, const SearchOptions& options);

// Why a search under the scheduler with these calls gives no verdict. Empty if threads could switch
// inside the operations that take a reference.
std::string why_threads_could_not_switch(const ExecutionCounts& counts);

// Takes the verdict from a clean search of generated programs that was too short, or whose free
// threads never overlapped.
void require_enough(Summary& summary, const SearchOptions& options);

}  // namespace refrace
