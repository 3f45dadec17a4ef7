/* The root class. */
#pragma once

#include <objc/objc.h>

#ifdef __OBJC__

@class NSString, Protocol;
struct _NSZone;

@protocol NSObject
@property(readonly) NSUInteger hash;
@property(readonly) Class superclass;
@property(readonly, copy) NSString *description;
- (BOOL)isEqual:(id)other;
- (Class)class;
- (instancetype)self;
- (BOOL)isKindOfClass:(Class)cls;
- (BOOL)isMemberOfClass:(Class)cls;
- (BOOL)conformsToProtocol:(Protocol *)protocol;
- (BOOL)respondsToSelector:(SEL)selector;
- (id)performSelector:(SEL)selector;
- (id)performSelector:(SEL)selector withObject:(id)first;
- (id)performSelector:(SEL)selector withObject:(id)first withObject:(id)second;
- (instancetype)retain;
- (oneway void)release;
- (instancetype)autorelease;
- (NSUInteger)retainCount;
@end

OBJC_ROOT_CLASS
@interface NSObject <NSObject> {
 @private
  Class isa;
  uintptr_t _counts;
}
+ (void)load;
+ (void)initialize;

+ (instancetype)alloc;
/* There are no zones: `alloc`, `copy` and `mutableCopy` pass null, for a subclass to override. */
+ (instancetype)allocWithZone:(struct _NSZone *)zone;
+ (instancetype)new;
- (instancetype)init;
- (void)dealloc;
/* These send copyWithZone: and mutableCopyWithZone:, which a subclass must define. */
- (id)copy;
- (id)mutableCopy;

+ (Class)class;
+ (Class)superclass;
+ (NSString *)description;
+ (BOOL)isSubclassOfClass:(Class)cls;
+ (BOOL)conformsToProtocol:(Protocol *)protocol;
+ (BOOL)instancesRespondToSelector:(SEL)selector;
+ (IMP)instanceMethodForSelector:(SEL)selector;
- (IMP)methodForSelector:(SEL)selector;

/* A message that finds no method goes to these, in this order. */
+ (BOOL)resolveInstanceMethod:(SEL)selector;
+ (BOOL)resolveClassMethod:(SEL)selector;
- (id)forwardingTargetForSelector:(SEL)selector;
- (void)doesNotRecognizeSelector:(SEL)selector;
@end

#endif
