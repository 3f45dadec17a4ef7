// What Objective-C code without classes or messages needs from C++: objects, and a look at them.
#pragma once

#ifdef __OBJC__
typedef id HostObject;
#define HOST_RETURNS_RETAINED __attribute__((ns_returns_retained))
#else
#include <refrace/runtime/objc_arc.h>
typedef refrace_id HostObject;
#define HOST_RETURNS_RETAINED
#endif

#ifdef __cplusplus
extern "C" {
#endif

HostObject host_new(long value) HOST_RETURNS_RETAINED;
long host_value(HostObject x);
// +0, and not autoreleased.
HostObject host_current(void);
long host_live_objects(void);
long host_pooled_count(void);
// Calls body(0) to body(threads - 1), each on a thread of its own, and waits for them.
void host_race(int threads, void (*body)(int));
// What `body` was fatal with, or "".
const char* host_fatal_message(void (*body)(void));
unsigned long host_register_type(const char* name);
void host_check(int passed, const char* condition, const char* file, int line);

HostObject return_new(long value);
void claim_from_a_c_getter(void);
void run_objc_tests(void);
void run_class_tests(void);
void run_manual_tests(void);
void run_objcxx_tests(void);

#ifdef __cplusplus
}
#endif

#define CHECK(condition) host_check(!!(condition), #condition, __FILE__, __LINE__)
// Without this, ARC may release a local variable right after its last use.
#define PRECISE __attribute__((objc_precise_lifetime))
