// The ends that only a test's job has, or that mean something else there.
#pragma once

#include "cli/workers/worker.hpp"
#include "report/finding.hpp"

namespace refrace {

// The stacks of the threads that a deadlock or a livelock has caught.
std::vector<Stack> stacks_of_stuck_threads(const Record& record);

// Makes a crash a `test-failed` if it is how an `assert` or an expectation stops the test.
void recognise_failed_check(Finding& finding);

// For a job that has ended with no verdict: a sentence on where its threads were, or nothing.
std::string where_test_was_stuck(const Worker& worker);
// For one that the driver had to end.
std::string explain_hung_test(const Worker& worker);

}  // namespace refrace
