// A control block with a strong and a weak count.
// Fault: an upgrade tests for life and then increments, and the last release can come between.

#include "parts.hpp"

namespace faults {
namespace {

struct Block : Storage {
  using Storage::Storage;
  void retain() { strong.increment(); }
  void release() {
    if (!strong.decrement()) return;
    destroy_payload();
    release_weak();
  }
  bool try_retain() {
#ifdef FAULT
    if (strong.load() == 0) return false;
    strong.increment();
    return true;
#else
    return strong.increment_unless_zero();
#endif
  }
  void downgrade() { weak.increment(); }
  void retain_weak() { weak.increment(); }
  void release_weak() {
    if (weak.decrement()) delete this;
  }

  Count strong;
  Count weak;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::WithWeak<faults::Block>, "upgrade-in-two-steps");
