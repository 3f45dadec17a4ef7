/* Part of memory_profile.h.
 *
 * The compiler passes a weak compare-exchange to the hooks as a strong one, so they could never
 * make it fail spuriously. These macros ask first. A spurious failure is then a load into
 * `expected`, which is also what a real failure is. Either way each argument is evaluated once. */
#ifndef REFRACE_SPURIOUS_CAS_H
#define REFRACE_SPURIOUS_CAS_H
#ifndef __ASSEMBLER__
#pragma GCC system_header

#ifdef __cplusplus
extern "C"
#endif
    int
    refrace_fails_spuriously(void);

#define __atomic_compare_exchange_n(object, expected, desired, weak, success, failure)      \
  ((weak) && refrace_fails_spuriously()                                                     \
       ? ((void)(desired), (void)(success), *(expected) = __atomic_load_n(object, failure), \
          0 != 0)                                                                           \
       : __atomic_compare_exchange_n(object, expected, desired, 0, success, failure))

#define __atomic_compare_exchange(object, expected, desired, weak, success, failure)          \
  ((weak) && refrace_fails_spuriously()                                                       \
       ? ((void)(desired), (void)(success), __atomic_load(object, expected, failure), 0 != 0) \
       : __atomic_compare_exchange(object, expected, desired, 0, success, failure))

#define __c11_atomic_compare_exchange_weak(object, expected, desired, success, failure)       \
  (refrace_fails_spuriously()                                                                 \
       ? ((void)(desired), (void)(success), *(expected) = __c11_atomic_load(object, failure), \
          0 != 0)                                                                             \
       : __c11_atomic_compare_exchange_weak(object, expected, desired, success, failure))

#endif
#endif
