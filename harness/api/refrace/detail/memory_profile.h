/* Included ahead of every file by build-fuzzer.sh, if its compiler cannot load our pass and has
 * ThreadSanitizer's turn atomics into calls instead. Libraries compile their fast paths out under
 * TSan, so the preprocessor must not see it. */
#ifndef REFRACE_MEMORY_PROFILE_H
#define REFRACE_MEMORY_PROFILE_H
#ifndef __ASSEMBLER__
#pragma GCC system_header

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wbuiltin-macro-redefined"
#define __has_feature(x) __has_extension(x)
#pragma clang diagnostic pop
#define thread_sanitizer hidden

#endif
#endif
