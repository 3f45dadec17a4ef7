// Calls that wait, as `waits_until` declares.
//
// A generated program may wait for something that never comes. So the last thread to fall idle, by
// ending or by beginning to wait, asks the oracle: if in some order of the calls no waiter is
// ready, it has a free thread call a waiter's `wake`. It never helps a waiter that must be ready,
// so a lost wake-up leaves no thread runnable, and is a deadlock.
#pragma once

#include "declared/oracle.hpp"
#include "exec/execution.hpp"

namespace refrace {

// It must outlive every execution.
void consult_for_waits(Oracle& oracle);

void start_waits(Execution& execution);
// Where nobody could end the wait, only if it is sure to be ready.
bool may_begin_waiting_call(Execution& execution, const Request& request);
void begin_wait(Execution& execution, const Request& request);
// Under Execution::Lock.
void end_wait(Execution& execution);
// The thread has run its own block.
void become_free(Execution& execution);
void finish_waits();

enum class WaitState : std::uint8_t {
  Other,
  OnlyWaiters,  // and one of them is ready
  Forsaken,     // perhaps none is, but there is no way to help
};
// For an execution that is stuck.
WaitState state_of_waits();

}  // namespace refrace
