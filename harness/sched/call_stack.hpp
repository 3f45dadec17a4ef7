// Where the calling thread is, for a report.
#pragma once

#include "memory/race.hpp"

namespace refrace {

// From the return address `pc` on, or whole if that is null.
CallStack stack_from(void* pc);

// Whether the function that starts at this address has the mark of the compiler pass.
bool is_seen_function(std::uintptr_t address);

// Does nothing. `replay --gdb` has a breakpoint here: see DebuggerStop.
extern "C" void refrace_stop_for_debugger();

}  // namespace refrace
