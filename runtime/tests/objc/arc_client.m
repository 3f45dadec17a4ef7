// Objective-C under -fobjc-arc: every retain, release and weak access here is the compiler's.
#import <objc/objc.h>

#include "host.h"

#define NOINLINE __attribute__((noinline))

// The handoff keeps a result out of the pool, unless something runs between return and claim.
#if defined(__x86_64__) && !__has_feature(thread_sanitizer)
#define POOLED_BY_A_RETURN 0
#else
#define POOLED_BY_A_RETURN 1
#endif

static id global;
static __weak id shared_weak;

static void strong_variables(void) {
  {
    PRECISE id a = host_new(1);
    PRECISE id b = a;
    a = host_new(2);
    CHECK(host_live_objects() == 2 && host_value(b) == 1);
    b = a;
    CHECK(host_live_objects() == 1);
    global = b;
  }
  CHECK(host_live_objects() == 1 && host_value(global) == 2);
  global = nil;
  CHECK(host_live_objects() == 0);
}

static void weak_variables(void) {
  __weak id never_set;
  __weak id outer;
  {
    PRECISE id x = host_new(3);
    __weak id first = x;
    __weak id copy = first;
    outer = copy;
    first = nil;
    CHECK(first == nil && copy == x && host_value(outer) == 3);
  }
  CHECK(outer == nil && never_set == nil && host_live_objects() == 0);
}

NOINLINE static void make_into(__autoreleasing id *out, long value) { *out = host_new(value); }

static void autoreleasing_variables(void) {
  @autoreleasepool {
    {
      id written_back;
      make_into(&written_back, 4);
      CHECK(host_value(written_back) == 4);
    }
    __autoreleasing id direct;
    make_into(&direct, 5);
    CHECK(host_value(direct) == 5 && host_live_objects() == 2 && host_pooled_count() == 2);
  }
  CHECK(host_live_objects() == 0);
}

static void nested_pools_over_many_pages(void) {
  @autoreleasepool {
    __autoreleasing id x;
    make_into(&x, 0);
    @autoreleasepool {
      __autoreleasing id y;
      for (long i = 0; i < 2000; ++i) make_into(&y, i);
      CHECK(host_live_objects() == 2001);
    }
    CHECK(host_live_objects() == 1 && host_value(x) == 0);
  }
  CHECK(host_live_objects() == 0);
}

// Not static, so that the optimizer must keep their conventions.
NOINLINE id return_new(long value) { return host_new(value); }
NOINLINE id return_global(void) { return global; }

static void returned_objects(void) {
  @autoreleasepool {
    {
      PRECISE id x = return_new(6);
      CHECK(host_value(x) == 6 && host_pooled_count() == POOLED_BY_A_RETURN);
    }
    CHECK(host_live_objects() == POOLED_BY_A_RETURN);
    global = host_new(7);
    PRECISE id y = return_global();
    global = nil;
    CHECK(host_value(y) == 7);
  }
  CHECK(host_live_objects() == 0);
}

void claim_from_a_c_getter(void) { CHECK(host_value(host_current()) == 9); }

static void race_on_one_weak_variable(int thread) {
  for (long i = 0; i < 20000; ++i) {
    @autoreleasepool {
      PRECISE id mine = return_new(i);
      if ((i + thread) % 2 == 0) shared_weak = mine;
      __weak id copy = shared_weak;
      id theirs = copy;
      if (theirs != nil) CHECK(host_value(theirs) >= 0);
    }
  }
}

static void leave_one_to_thread_exit(int thread) {
  __autoreleasing id x;
  make_into(&x, thread);
  CHECK(host_pooled_count() == 1);
}

static void threads(void) {
  host_race(4, race_on_one_weak_variable);
  CHECK(shared_weak == nil && host_live_objects() == 0);
  shared_weak = nil;
  host_race(2, leave_one_to_thread_exit);
  CHECK(host_live_objects() == 0);
}

void run_objc_tests(void) {
  strong_variables();
  weak_variables();
  autoreleasing_variables();
  nested_pools_over_many_pages();
  returned_objects();
  threads();
}
