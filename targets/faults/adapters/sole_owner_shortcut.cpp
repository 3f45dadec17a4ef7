// An intrusive count whose sole owner skips the decrement.
// Fault: an owner that saw company ignores its decrement's result, so two can each leave it to the
// other.

#include "parts.hpp"

namespace faults {
namespace {

struct Object : Payload {
  using Payload::Payload;
  void retain() { count.increment(); }
  void release() {
#ifdef FAULT
    if (count.load() == 1) {
      delete this;
    } else {
      count.decrement();
    }
#else
    if (count.load() == 1 || count.decrement()) delete this;
#endif
  }

  Count count;
};

struct Adapter : Intrusive<Object> {
  static long use_count(const Strong& strong) { return strong->count.load(); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "sole-owner-shortcut");
