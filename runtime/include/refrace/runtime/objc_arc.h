/* The calls that clang emits for Objective-C's automatic reference counting, for C and C++ callers.
 *
 * Link refrace::objc_lockfree or refrace::objc_spinlock. They work on the objects and pools of
 * Runtime<LockFree> and Runtime<Spinlock>. Every function accepts nil. Code that is compiled with
 * -fobjc-arc needs no declarations and should not include this file.
 *
 * A C++ file that includes this and makes objects of one variant links only with that variant's
 * library. One that uses both says which is C's, by defining REFRACE_OBJC_VARIANT as its name.
 */
#pragma once

#ifdef __cplusplus
#include <refrace/runtime/detail/c_variant.hpp>
#endif

#if defined(__OBJC__)
typedef id refrace_id;
#elif defined(__cplusplus)
namespace refrace::rt {
struct Object;
}
typedef refrace::rt::Object* refrace_id;
#else
typedef struct objc_object* refrace_id;
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A claim is told by its return address, which a tail call would make that of an earlier call. */
#ifdef __clang__
#define REFRACE_CLAIM __attribute__((not_tail_called))
#else
#define REFRACE_CLAIM
#endif

refrace_id objc_retain(refrace_id x);
void objc_release(refrace_id x);
void objc_storeStrong(refrace_id* variable, refrace_id x);

refrace_id objc_autorelease(refrace_id x);
refrace_id objc_autoreleaseReturnValue(refrace_id x);
refrace_id objc_retainAutorelease(refrace_id x);
refrace_id objc_retainAutoreleaseReturnValue(refrace_id x);
REFRACE_CLAIM refrace_id objc_retainAutoreleasedReturnValue(refrace_id x);
/* For a result that the caller does not keep: it ends now, if it is in the handoff, and may dangle.
 */
REFRACE_CLAIM refrace_id objc_unsafeClaimAutoreleasedReturnValue(refrace_id x);
void* objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void* token);

refrace_id objc_initWeak(refrace_id* variable, refrace_id x);
refrace_id objc_storeWeak(refrace_id* variable, refrace_id x);
refrace_id objc_loadWeak(refrace_id* variable);
refrace_id objc_loadWeakRetained(refrace_id* variable);
void objc_copyWeak(refrace_id* to, refrace_id* from);
void objc_moveWeak(refrace_id* to, refrace_id* from);
void objc_destroyWeak(refrace_id* variable);

#ifdef __cplusplus
}
#endif
