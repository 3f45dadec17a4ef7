/* Core Foundation's calls on any object. Null is fatal, but for CFCopyDescription and CFShow. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Such a file may make objects with the C++ runtime too, and must then link that variant. */
#if defined(__cplusplus) && __cplusplus >= 202002L
#include <refrace/runtime/detail/c_variant.hpp>
#endif

#ifdef __cplusplus
#define CF_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define CF_EXPORT extern __attribute__((visibility("default")))
#endif

#ifdef __clang__
#define CF_BRIDGED_TYPE(T) __attribute__((objc_bridge(T)))
#define CF_RETURNS_RETAINED __attribute__((cf_returns_retained))
#define CF_RETURNS_NOT_RETAINED __attribute__((cf_returns_not_retained))
#define CF_CONSUMED __attribute__((cf_consumed))
/* An immortal string, and a constant expression. It takes clang. */
#define CFSTR(text) ((CFStringRef)__builtin___CFStringMakeConstantString("" text ""))
#else
#define CF_BRIDGED_TYPE(T)
#define CF_RETURNS_RETAINED
#define CF_RETURNS_NOT_RETAINED
#define CF_CONSUMED
#endif

typedef unsigned char Boolean;
typedef long CFIndex;
typedef unsigned long CFTypeID;
typedef unsigned long CFHashCode;
typedef const CF_BRIDGED_TYPE(id) void* CFTypeRef;
typedef const struct CF_BRIDGED_TYPE(NSString) __CFString* CFStringRef;
typedef const struct CF_BRIDGED_TYPE(id) __CFAllocator* CFAllocatorRef;

/* There is one allocator. The first of these is null, which stands for it. */
CF_EXPORT const CFAllocatorRef kCFAllocatorDefault;
CF_EXPORT const CFAllocatorRef kCFAllocatorSystemDefault;

CF_EXPORT CFTypeRef CFRetain(CFTypeRef object);
CF_EXPORT void CFRelease(CFTypeRef object);
/* LONG_MAX for an immortal. */
CF_EXPORT CFIndex CFGetRetainCount(CFTypeRef object);
CF_EXPORT Boolean CFEqual(CFTypeRef a, CFTypeRef b);
CF_EXPORT CFHashCode CFHash(CFTypeRef object);
CF_EXPORT CFTypeID CFGetTypeID(CFTypeRef object);
CF_EXPORT CFAllocatorRef CFGetAllocator(CFTypeRef object) CF_RETURNS_NOT_RETAINED;
CF_EXPORT CFStringRef CFCopyDescription(CFTypeRef object) CF_RETURNS_RETAINED;
/* Null for an ID that no type has. */
CF_EXPORT CFStringRef CFCopyTypeIDDescription(CFTypeID type) CF_RETURNS_RETAINED;
/* Writes the description and a newline to standard error. */
CF_EXPORT void CFShow(CFTypeRef object);
