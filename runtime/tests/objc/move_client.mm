// Only Objective-C++ emits objc_moveWeak: in the move constructor of a struct with a weak member.
// It also has instance variables and properties of C++ types.
#import <objc/NSObject.h>

#include "host.h"

struct Tally {
  static inline int live = 0;
  int number = 5;

  Tally() { ++live; }
  Tally(const Tally &other) : number(other.number) { ++live; }
  Tally &operator=(const Tally &other) {
    number = other.number + 1;
    return *this;
  }
  ~Tally() { --live; }
};

@interface Mixed : NSObject
@property Tally tally;
@end

@implementation Mixed
@end

static void members_of_cxx_types() {
  PRECISE Mixed *mixed = [Mixed new];
  CHECK(Tally::live == 1);
  mixed.tally = mixed.tally;
  CHECK(mixed.tally.number == 6);
  try {
    PRECISE Mixed *unwound = [Mixed new];
    throw unwound.tally.number;
  } catch (int number) {
    CHECK(number == 5 && Tally::live == 1);
  }
  mixed = nil;
  CHECK(Tally::live == 0);
}

struct WeakHolder {
  __weak id target;
};

__attribute__((noinline)) WeakHolder moved_from(WeakHolder &from) {
  return static_cast<WeakHolder &&>(from);
}

void run_objcxx_tests() {
  members_of_cxx_types();
  PRECISE id x = host_new(8);
  WeakHolder first{x};
  const WeakHolder copy = first;
  const WeakHolder moved = moved_from(first);
  CHECK(first.target == nullptr && copy.target == x && moved.target == x);
  x = nullptr;
  CHECK(copy.target == nullptr && moved.target == nullptr && host_live_objects() == 0);
}
