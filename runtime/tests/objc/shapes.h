// Classes that the clients share, so that each is used from another file than its own.
#import <Foundation/Foundation.h>
#import <objc/message.h>
#import <objc/objc-sync.h>
#import <objc/runtime.h>
#include <stdlib.h>
#include <string.h>

#include "host.h"

#define UNUSED __attribute__((unused))

// What has happened since the last look, as words.
OBJC_EXPORT void note(const char *word);
OBJC_EXPORT bool noted(const char *words);

typedef struct {
  long a, b, c;
} Triple;

@protocol Named <NSObject>
- (const char *)name;
@end

@protocol Drawn <Named>
@optional
- (void)draw;
@end

// It has instance variables that this does not show.
@interface Shape : NSObject {
 @public
  int sides;
}
- (int)corners;
- (bool)isIntact;
- (const void *)ownSelector;
@end

// Counts its owners by itself.
@interface Counted : NSObject <NSCopying>
@property(readonly) int owners;
@end
