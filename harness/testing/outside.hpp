// What ties a test's process to the world outside, which restoring its memory does not undo.
#pragma once

#include <cstdint>

namespace refrace {

// Differs once the test has left a descriptor open, or changed the environment.
std::uint64_t digest_of_process_state();

// Whether a shared library is loaded whose statics no execution finds fresh, other than those of
// the C and C++ runtimes.
bool has_foreign_statics();

// Whether a timer's signal or a child process could yet end a wait.
bool may_be_signalled();
// Whether some open descriptor could be made ready by more than this process's threads.
bool has_descriptor_to_outside();

}  // namespace refrace
