// Prints the nanoseconds of processor time that one message takes. It is built for our runtime and
// for GCC's, whose names clash. Half of the methods are inherited, and all are in the cache.
#include <objc/runtime.h>
#include <stdio.h>
#include <time.h>

__attribute__((objc_root_class))
@interface Base {
  Class isa;
}
@end

@implementation Base
- (long)first:(long)n {
  return n + 1;
}
- (long)second:(long)n {
  return n + 2;
}
@end

@interface Derived : Base
@end

@implementation Derived
- (long)third:(long)n {
  return n + 3;
}
- (long)fourth:(long)n {
  return n + 4;
}
@end

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(void) {
  enum { kTurns = 2000000, kSendsInATurn = 4 };
  Derived *object = class_createInstance(objc_getClass("Derived"), 0);
  long total = 0;
  const double start = nanoseconds();
  for (int i = 0; i < kTurns; ++i) {
    total = [object fourth:[object third:[object second:[object first:total]]]];
  }
  printf("%f\n", (nanoseconds() - start) / kTurns / kSendsInATurn);
  return total == 10L * kTurns ? 0 : 1;
}
