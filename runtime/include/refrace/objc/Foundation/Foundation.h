/* The little of Foundation that the language itself leans on: strings, copying and bridging. */
#pragma once

#include <CoreFoundation/CoreFoundation.h>
#include <objc/NSObject.h>

#ifdef __OBJC__

typedef struct _NSZone NSZone;

@protocol NSCopying
- (id)copyWithZone:(NSZone *)zone;
@end

@protocol NSMutableCopying
- (id)mutableCopyWithZone:(NSZone *)zone;
@end

/* Immutable, and the same object as a CFStringRef. Text that is not UTF-8 gives nil. */
@interface NSString : NSObject <NSCopying>
+ (instancetype)stringWithUTF8String:(const char *)text;
- (instancetype)initWithUTF8String:(const char *)text;
/* In units of UTF-16. */
@property(readonly) NSUInteger length;
@property(readonly) const char *UTF8String __attribute__((objc_returns_inner_pointer));
- (BOOL)isEqualToString:(NSString *)other;
@end

#if __has_feature(objc_arc)
static inline CF_RETURNS_RETAINED CFTypeRef CFBridgingRetain(id object) {
  return (__bridge_retained CFTypeRef)object;
}
static inline id CFBridgingRelease(CFTypeRef CF_CONSUMED object) {
  return (__bridge_transfer id)object;
}
#else
static inline CF_RETURNS_RETAINED CFTypeRef CFBridgingRetain(id object) {
  return (CFTypeRef)[object retain];
}
static inline id CFBridgingRelease(CFTypeRef CF_CONSUMED object) {
  return [(id)object autorelease];
}
#endif

#endif
