/* Classes, their parts, and associated objects. docs/runtime-objc.md has the rules.
 *
 * A question about nil gets nil, zero or "nil". A list from a `copy` function ends with a null, is
 * null when it is empty, and is the caller's to free().
 */
#pragma once

#include <objc/objc.h>

typedef struct objc_method* Method;
typedef struct objc_ivar* Ivar;
typedef struct objc_property* objc_property_t;
#ifdef __OBJC__
@class Protocol;
#define REFRACE_UNRETAINED __unsafe_unretained
#else
typedef struct objc_protocol Protocol;
#define REFRACE_UNRETAINED
#endif

typedef struct {
  const char* name;
  const char* value;
} objc_property_attribute_t;

struct objc_method_description {
  SEL name;
  char* types;
};

/* Objects */
OBJC_EXPORT Class object_getClass(id object);
OBJC_EXPORT BOOL object_isClass(id object);
OBJC_EXPORT id class_createInstance(Class cls, size_t extra_bytes) OBJC_RETURNS_RETAINED;
OBJC_EXPORT id object_dispose(id object);
OBJC_EXPORT id object_getIvar(id object, Ivar ivar);
OBJC_EXPORT void object_setIvar(id object, Ivar ivar, id value);
/* C++ has these two from objc_arc.h, with its own type for an object. */
#if defined(__OBJC__) || !defined(__cplusplus)
OBJC_EXPORT id objc_loadWeak(id* variable);
OBJC_EXPORT id objc_storeWeak(id* variable, id object);
#endif

/* Associated objects */
typedef uintptr_t objc_AssociationPolicy;
enum {
  OBJC_ASSOCIATION_ASSIGN = 0,
  OBJC_ASSOCIATION_RETAIN_NONATOMIC = 1,
  OBJC_ASSOCIATION_COPY_NONATOMIC = 3,
  OBJC_ASSOCIATION_RETAIN = 01401,
  OBJC_ASSOCIATION_COPY = 01403
};
OBJC_EXPORT void objc_setAssociatedObject(id owner, const void* key, id value,
                                          objc_AssociationPolicy policy);
OBJC_EXPORT id objc_getAssociatedObject(id owner, const void* key);
OBJC_EXPORT void objc_removeAssociatedObjects(id owner);

/* Defining a class. For a class method or a class property, pass the metaclass. */
OBJC_EXPORT Class objc_allocateClassPair(Class superclass, const char* name, size_t extra_bytes);
OBJC_EXPORT void objc_registerClassPair(Class cls);
OBJC_EXPORT BOOL class_addIvar(Class cls, const char* name, size_t size, uint8_t log2_alignment,
                               const char* types);
OBJC_EXPORT BOOL class_addMethod(Class cls, SEL selector, IMP function, const char* types);
OBJC_EXPORT IMP class_replaceMethod(Class cls, SEL selector, IMP function, const char* types);
OBJC_EXPORT BOOL class_addProtocol(Class cls, Protocol* protocol);
OBJC_EXPORT BOOL class_addProperty(Class cls, const char* name,
                                   const objc_property_attribute_t* attributes, unsigned count);

/* Classes */
OBJC_EXPORT Class objc_getClass(const char* name);
OBJC_EXPORT Class objc_lookUpClass(const char* name);
OBJC_EXPORT Class objc_getMetaClass(const char* name);
OBJC_EXPORT const char* class_getName(Class cls);
OBJC_EXPORT Class class_getSuperclass(Class cls);
OBJC_EXPORT BOOL class_isMetaClass(Class cls);
OBJC_EXPORT size_t class_getInstanceSize(Class cls);
OBJC_EXPORT BOOL class_respondsToSelector(Class cls, SEL selector);
OBJC_EXPORT BOOL class_conformsToProtocol(Class cls, Protocol* protocol);
OBJC_EXPORT Protocol* REFRACE_UNRETAINED* class_copyProtocolList(Class cls, unsigned* count);

/* Methods */
OBJC_EXPORT Method class_getInstanceMethod(Class cls, SEL selector);
OBJC_EXPORT Method class_getClassMethod(Class cls, SEL selector);
OBJC_EXPORT IMP class_getMethodImplementation(Class cls, SEL selector);
OBJC_EXPORT Method* class_copyMethodList(Class cls, unsigned* count);
OBJC_EXPORT SEL method_getName(Method method);
OBJC_EXPORT const char* method_getTypeEncoding(Method method);
OBJC_EXPORT IMP method_getImplementation(Method method);
OBJC_EXPORT IMP method_setImplementation(Method method, IMP function);
OBJC_EXPORT void method_exchangeImplementations(Method a, Method b);

/* Instance variables */
OBJC_EXPORT Ivar class_getInstanceVariable(Class cls, const char* name);
OBJC_EXPORT Ivar* class_copyIvarList(Class cls, unsigned* count);
OBJC_EXPORT const char* ivar_getName(Ivar ivar);
OBJC_EXPORT const char* ivar_getTypeEncoding(Ivar ivar);
OBJC_EXPORT ptrdiff_t ivar_getOffset(Ivar ivar);

/* Properties */
OBJC_EXPORT objc_property_t class_getProperty(Class cls, const char* name);
OBJC_EXPORT objc_property_t* class_copyPropertyList(Class cls, unsigned* count);
OBJC_EXPORT const char* property_getName(objc_property_t property);
OBJC_EXPORT const char* property_getAttributes(objc_property_t property);
OBJC_EXPORT char* property_copyAttributeValue(objc_property_t property, const char* name);

/* Protocols */
OBJC_EXPORT Protocol* objc_getProtocol(const char* name);
OBJC_EXPORT const char* protocol_getName(Protocol* protocol);
/* Use this in place of ==, since each compiled file has protocols of its own. */
OBJC_EXPORT BOOL protocol_isEqual(Protocol* a, Protocol* b);
OBJC_EXPORT BOOL protocol_conformsToProtocol(Protocol* protocol, Protocol* other);
OBJC_EXPORT struct objc_method_description protocol_getMethodDescription(Protocol* protocol,
                                                                         SEL selector,
                                                                         BOOL required,
                                                                         BOOL of_instances);
