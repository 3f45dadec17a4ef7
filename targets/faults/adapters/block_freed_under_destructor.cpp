// A control block under a spinlock, whose weak count counts only the weak handles.
// Fault: nothing keeps the block while the payload's destructor runs, so the last weak handle can
// free it meanwhile.

#include "parts.hpp"

namespace faults {
namespace {

// Outside the blocks, so that unlocking touches nothing that the next holder may free.
SpinLock lock;

struct Block : Storage {
  using Storage::Storage;
  void retain() { try_retain(); }
  void release() {
    {
      const Guard guard(lock);
      if (--strong != 0) return;
#ifndef FAULT
      ++weak;
#endif
    }
    destroy_payload();
#ifdef FAULT
    retain_weak();
#endif
    release_weak();
  }
  bool try_retain() {
    const Guard guard(lock);
    if (strong != 0) ++strong;
    return strong != 0;
  }
  void downgrade() { retain_weak(); }
  void retain_weak() {
    const Guard guard(lock);
    ++weak;
  }
  void release_weak() {
    const Guard guard(lock);
    if (--weak == 0 && strong == 0) delete this;
  }

  long strong = 1;
  long weak = 0;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::WithWeak<faults::Block>, "block-freed-under-destructor");
