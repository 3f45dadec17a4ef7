// Only Objective-C++ emits objc_moveWeak: in the move constructor of a struct with a weak member.
#include "host.h"

struct Holder {
  __weak id target;
};

__attribute__((noinline)) Holder moved_from(Holder &from) { return static_cast<Holder &&>(from); }

void run_objcxx_tests() {
  PRECISE id x = host_new(8);
  Holder first{x};
  const Holder copy = first;
  const Holder moved = moved_from(first);
  CHECK(first.target == nullptr && copy.target == x && moved.target == x);
  x = nullptr;
  CHECK(copy.target == nullptr && moved.target == nullptr && host_live_objects() == 0);
}
