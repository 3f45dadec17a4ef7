// A control block whose upgrade is a loop around a weak compare-and-swap.
// Fault: no loop, so an upgrade that meets any other change to the count takes the object for dead.

#include "parts.hpp"

namespace faults {
namespace {

struct Block : Storage {
  using Storage::Storage;
  // Relaxed: the caller has a reference.
  void retain() { strong.fetch_add(1, kRelaxed); }
  void release() {
    // Pairs with the last decrement.
    if (strong.fetch_sub(1, kAcqRel) != 1) return;
    destroy_payload();
    release_weak();
  }
  // Relaxed: the count alone decides.
  bool try_retain() {
    int seen = strong.load(kRelaxed);
#ifdef FAULT
    return seen != 0 && strong.compare_exchange_weak(seen, seen + 1, kRelaxed);
#else
    while (seen != 0) {
      if (strong.compare_exchange_weak(seen, seen + 1, kRelaxed)) return true;
    }
    return false;
#endif
  }
  void downgrade() { weak.increment(); }
  void retain_weak() { weak.increment(); }
  void release_weak() {
    if (weak.decrement()) delete this;
  }

  std::atomic<int> strong{1};
  Count weak;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::WithWeak<faults::Block>, "upgrade-tries-once");
