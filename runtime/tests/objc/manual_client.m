// Classes without ARC.
#include <Block.h>
#include <refrace/runtime/objc_arc.h>

#import "shapes.h"

@implementation Shape {
  unsigned char hidden[13];
}
+ (void)load {
  note("load-shape");
}
+ (void)initialize {
  note(self == [Shape class] ? "initialize-Shape" : "initialize-Square");
}
- (instancetype)init {
  self = [super init];
  if (self != nil) {
    sides = 4;
    memset(hidden, 0xAB, sizeof hidden);
  }
  return self;
}
- (void)dealloc {
  note("~shape");
  [super dealloc];
}
- (int)corners {
  return sides;
}
- (bool)isIntact {
  return hidden[0] == 0xAB && memcmp(hidden, hidden + 1, sizeof hidden - 1) == 0;
}
- (const void *)ownSelector {
  return _cmd;
}
@end

@implementation Counted {
  int others;
}
- (int)owners {
  return others + 1;
}
- (instancetype)retain {
  ++others;
  return self;
}
- (oneway void)release {
  if (others-- == 0) [self dealloc];
}
- (void)dealloc {
  note("~counted");
  [super dealloc];
}
- (id)copyWithZone:(NSZone *)UNUSED zone {
  return [self retain];
}
@end

@interface Holder : NSObject
@property(nonatomic, retain) id held;
@end

@implementation Holder
- (instancetype)autorelease {
  note("autorelease");
  return [super autorelease];
}
- (void)dealloc {
  [_held release];
  [super dealloc];
}
@end

// It leaves no room for the count word.
OBJC_ROOT_CLASS
@interface OwnRoot {
  Class isa;
 @public
  long first;
}
@end

@implementation OwnRoot
+ (id)make {
  return class_createInstance(self, 0);
}
- (void)dealloc {
  note(first == -1 ? "~root" : "~broken");
  object_dispose(self);
}
@end

static void counting(void) {
  Shape *shape = [Shape new];
  @autoreleasepool {
    CHECK([[[shape retain] autorelease] retainCount] == 2);
    Holder *holder = (Holder *)objc_autorelease([Holder new]);
    holder.held = shape;
    CHECK(noted("autorelease ") && [shape retainCount] == 3);
  }
  CHECK([shape retainCount] == 1);
  [shape release];
  CHECK(noted("~shape "));

  OwnRoot *root = [OwnRoot make];
  root->first = -1;
  objc_release(objc_retain(root));
  objc_release(root);
  CHECK(noted("~root "));

  // An object of a class from C++ answers these too.
  id foreign = host_new(1);
  [[foreign retain] release];
  CHECK(host_live_objects() == 1);
  [foreign release];
  CHECK(host_live_objects() == 0);
}

static void blocks(void) {
  Counted *captured = [Counted new];
  __block Counted *borrowed = captured;
  __block int calls = 0;
  int (^inner)(void) = ^{
    return ++calls;
  };
  int (^copy)(void) = Block_copy(^{
    return inner() + captured.owners + (borrowed == captured ? 10 : 0);
  });
  CHECK(copy() == 13 && calls == 1 && [copy copy] == copy && [copy retainCount] == 2);
  [copy release];
  Block_release(copy);
  CHECK(captured.owners == 1);
  [captured release];
  CHECK(noted("~counted "));
}

void run_manual_tests(void) {
  counting();
  blocks();
}
