/* The basic types of Objective-C. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Such a file may make objects with the C++ runtime too, and must then link that variant. */
#if defined(__cplusplus) && __cplusplus >= 202002L
#include <refrace/runtime/detail/c_variant.hpp>
#endif

/* The runtime's own sources give these their C++ types. */
#ifndef REFRACE_OBJC_INTERNAL_TYPES
typedef struct objc_class* Class;
typedef struct objc_object* id;
typedef struct objc_selector* SEL;

#if defined(__cplusplus) && __cplusplus >= 201103L
#define nil nullptr
#define Nil nullptr
#else
#define nil ((void*)0)
#define Nil ((void*)0)
#endif
#define YES ((BOOL)1)
#define NO ((BOOL)0)
#endif

/* Cast it to the method's type to call it. */
typedef void (*IMP)(void);
typedef signed char BOOL;
typedef long NSInteger;
typedef unsigned long NSUInteger;

#ifdef __OBJC__
#define OBJC_RETURNS_RETAINED __attribute__((ns_returns_retained))
#define OBJC_ROOT_CLASS __attribute__((objc_root_class))
#else
#define OBJC_RETURNS_RETAINED
#endif

#ifdef __cplusplus
#define OBJC_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define OBJC_EXPORT extern __attribute__((visibility("default")))
#endif

OBJC_EXPORT SEL sel_registerName(const char* name);
OBJC_EXPORT SEL sel_getUid(const char* name);
OBJC_EXPORT const char* sel_getName(SEL selector);
/* Use this in place of ==, since each compiled file has selectors of its own. */
OBJC_EXPORT BOOL sel_isEqual(SEL a, SEL b);
OBJC_EXPORT const char* object_getClassName(id object);
