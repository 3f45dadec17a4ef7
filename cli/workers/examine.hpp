// Works out, from what a job left in the record and the log, how it ended.
#pragma once

#include <optional>

#include "cli/workers/worker.hpp"
#include "report/finding.hpp"

namespace refrace {

// The last execution of the worker's last job. Its accesses have no source lines yet.
Observed observe(const Worker& worker);

// The finding that ended the job, if one did. Throws NoVerdict if refrace itself failed, or the
// target did what it cannot schedule.
std::optional<Finding> examine(const Worker& worker);

// This takes about as long as ten replays, so it is left until it is needed.
void add_source_lines(Finding& finding, const Worker& worker);
Stack stack_of(const Record& record, const CallStack& calls, std::string what,
               std::optional<ThreadId> thread);
CodeAddress address_of_call(const Record& record, const void* return_address);

}  // namespace refrace
