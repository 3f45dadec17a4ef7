// From a test's failure in a long-running worker to the shortest schedule that gives it in a fresh
// process.
#pragma once

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// What no fresh process repeats comes back as it was, marked unconfirmed. `search` is the request
// that found it. Ctrl-C cuts the shrinking short.
Finding confirm_and_shrink_test(BuiltTarget& built, Finding found, const JobRequest& search);

}  // namespace refrace
