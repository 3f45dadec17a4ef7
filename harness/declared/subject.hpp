// Makes a program's calls on the `Shared` under test, and logs them.
#pragma once

#include "declared/call_log.hpp"

namespace refrace {

// Sets how the operation's row runs, and what it means for the ownership of objects.
void give_meaning_to(const Operation& operation);

// Of the execution under way, or the last one. Execution::Lock guards it.
const CallLog& call_log();

}  // namespace refrace
