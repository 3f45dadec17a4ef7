// An intrusive count with a release decrement and an acquire fence.
// Fault: no fence, so the destructor races with another owner's last access.

#include "parts.hpp"

namespace faults {
namespace {

struct Object : Payload {
  using Payload::Payload;
  // Relaxed: the caller has a reference.
  void retain() { count.fetch_add(1, kRelaxed); }
  void release() {
    // Release: pairs with the last owner's fence.
    if (count.fetch_sub(1, kRelease) != 1) return;
#ifndef FAULT
    std::atomic_thread_fence(kAcquire);
#endif
    delete this;
  }

  std::atomic<int> count{1};
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Object>, "missing-fence");
