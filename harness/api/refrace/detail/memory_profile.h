/* Included ahead of every C and C++ file of the `memory` profile. These are not compiler flags,
 * because they would not survive a shell. */
#ifndef REFRACE_MEMORY_PROFILE_H
#define REFRACE_MEMORY_PROFILE_H
#ifndef __ASSEMBLER__
#pragma GCC system_header

/* Libraries compile their fast paths out under TSan, so the preprocessor must not see it. */
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbuiltin-macro-redefined"
#define __has_feature(x) __has_extension(x)
#pragma clang diagnostic pop
#define thread_sanitizer hidden

/* TSan's compiler pass makes every file call this. Without a definition, the programs with which a
 * build system tries the compiler would not link. */
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((weak, no_sanitize("coverage"), disable_sanitizer_instrumentation)) void
    __tsan_init(void) {
}

#include "spurious_cas.h"

#endif
#endif
