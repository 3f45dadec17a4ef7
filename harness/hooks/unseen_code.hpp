// Notices when a thread of a program enters code that the compiler pass has not read.
#pragma once

#include "memory/unseen_code.hpp"

namespace refrace {

struct ScheduledThread;

// `classify` gets an address in code that has no mark of the pass and is in none of the runtimes'
// shared libraries. It returns a range that contains it.
void watch_unseen_code(UnseenCode& log, CodeRange (*classify)(std::uintptr_t address));

// Whether the innermost caller that is not the engine or a sanitizer is the C or the C++ library.
bool is_called_by_runtime();

bool is_in_runtime_library(const void* address);

// On a thread that has just started `child`.
void note_code_that_starts(ScheduledThread& child);

void note_rules_of_x86(const void* pc);

}  // namespace refrace
