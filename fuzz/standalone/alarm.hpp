// Makes libFuzzer's -timeout work on fibers.
#pragma once

namespace refrace {

// libFuzzer ignores an alarm unless a thread-local says that this is its own thread, and a fiber
// has another thread's. From now on its handler runs with the caller's.
void hear_alarms_on_fibers();

}  // namespace refrace
