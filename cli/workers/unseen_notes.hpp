// Says what a worker ran that refrace could not see, and how to add it.
#pragma once

#include "cli/workers/worker.hpp"
#include "report/summary.hpp"

namespace refrace {

// The source line of a call of a hook.
std::string place_of(const Worker& worker, const void* pc);

// Adds the worker's figures to the summary, and a note for each thing that was unseen.
void add_work(Summary& summary, const Worker& worker);

// Why the worker's job, which hung, gives no verdict. Empty unless its thread may be in unseen
// code.
std::string explain_unseen_hang(const Worker& worker);

}  // namespace refrace
