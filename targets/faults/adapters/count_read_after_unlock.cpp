// A plain count under a std::mutex in the object.
// Fault: a release locks again to test for zero, when it no longer has a reference.

#include <mutex>

#include "parts.hpp"

namespace faults {
namespace {

struct Object : Payload {
  using Payload::Payload;
  long add(long delta) {
    const std::lock_guard guard(mutex);
    return count += delta;
  }
  void retain() { add(1); }
  void release() {
#ifdef FAULT
    add(-1);
    if (add(0) == 0) delete this;
#else
    if (add(-1) == 0) delete this;
#endif
  }

  std::mutex mutex;
  long count = 1;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Object>, "count-read-after-unlock");
