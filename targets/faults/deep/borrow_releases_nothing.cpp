// A small count in the object, which spills to a locked one and borrows back, as in Objective-C.
// Fault: the release that borrows is relaxed, and the last owner never takes the lock.

#include "../containers/common.hpp"

namespace faults {
namespace {

SpinLock spill_lock;

class Spilling : public Payload {
 public:
  using Payload::Payload;

  // Relaxed: the caller has a reference, and the lock orders what is spilt.
  void retain() {
    for (unsigned seen = word_.load(kRelaxed); count(seen) < kMostInline;) {
      if (word_.compare_exchange_weak(seen, seen + 1, kRelaxed)) return;
    }
    const Guard guard(spill_lock);
    unsigned seen = word_.load(kRelaxed);
    while (!word_.compare_exchange_weak(
        seen, count(seen) < kMostInline ? seen + 1 : (seen + 1 - kBatch) | kHasSpilt, kRelaxed)) {
    }
    if (count(seen) == kMostInline) ++batches_;
  }

  void release() {
    for (;;) {
      // Relaxed: the exchange checks it.
      unsigned seen = word_.load(kRelaxed);
      if (seen == (kHasSpilt | 1)) {
        if (borrow()) return;
        // Each decrement pairs with the last.
      } else if (word_.compare_exchange_weak(seen, seen - 1, kAcqRel, kRelaxed)) {
        if (seen == 1) delete this;
        return;
      }
    }
  }

 private:
  static constexpr unsigned kMostInline = 255;
  static constexpr unsigned kBatch = (kMostInline + 1) / 2;
  static constexpr unsigned kHasSpilt = kMostInline + 1;

  static unsigned count(unsigned word) { return word & kMostInline; }

  // Gives up the last reference in the word, and refills it. The object may then die at once.
  bool borrow() {
    const Guard guard(spill_lock);
    if (batches_ == 0) return false;
    unsigned expected = kHasSpilt | 1;
    const unsigned refilled = kBatch | (--batches_ != 0 ? kHasSpilt : 0);
    // Release: pairs with the last decrement.
    const auto order = is_on("borrow_releases_nothing") ? kRelaxed : kRelease;
    if (word_.compare_exchange_strong(expected, refilled, order, kRelaxed)) return true;
    ++batches_;
    return false;
  }

  std::atomic<unsigned> word_{1};
  unsigned batches_ = 0;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Spilling>, "borrow-releases-nothing");
