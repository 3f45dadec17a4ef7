#pragma once

// For what a process must have just once, although a header defines it: pools, locks, tables, and
// selectors, which are compared by address. Under -fvisibility=hidden, each shared library would
// otherwise get its own. A template argument of such a thing needs it too.
#define REFRACE_PROCESS_WIDE [[gnu::visibility("default")]]
