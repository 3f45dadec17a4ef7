// A control block whose last owner frees it at once when there is no weak handle.
// Fault: otherwise it trusts a weak handle to do so, though the last one may have just gone.

#include "parts.hpp"

namespace faults {
namespace {

struct Block : Storage {
  using Storage::Storage;
  void retain() { strong.increment(); }
  void release() {
    if (!strong.decrement()) return;
    destroy_payload();
    if (weak.load() == 1) {
      delete this;
      return;
    }
#ifdef FAULT
    weak.decrement();
#else
    release_weak();
#endif
  }
  bool try_retain() { return strong.increment_unless_zero(); }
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

REFRACE_TARGET(faults::WithWeak<faults::Block>, "block-left-to-each-other");
