// A three-bit inline count that spills into a locked side count, and borrows from it again.
// Fault: a borrow clears the flag for the side count before it refills the inline one.

#include "parts.hpp"

namespace faults {
namespace {

constexpr unsigned kInlineMax = 7;
constexpr unsigned kSpilled = kInlineMax + 1;
constexpr unsigned kBatch = 4;

SpinLock side_lock;

// Every change to `bits` is acq_rel, and pairs with the release that finds the last reference.
// Loads are relaxed guesses for a compare-and-swap to confirm.
struct Object : Payload {
  using Payload::Payload;
  void retain() {
    for (;;) {
      unsigned seen = bits.load(kRelaxed);
      const bool full = (seen & kInlineMax) == kInlineMax;
      if (full ? spill(seen) : bits.compare_exchange_weak(seen, seen + 1, kAcqRel)) return;
    }
  }
  void release() {
    for (;;) {
      unsigned seen = bits.load(kRelaxed);
      if (seen == kSpilled + 1) {
        borrow();
      } else if (bits.compare_exchange_weak(seen, seen - 1, kAcqRel)) {
        if (seen == 1) delete this;
        return;
      }
    }
  }
  bool spill(unsigned seen) {
    const Guard guard(side_lock);
    if (!bits.compare_exchange_strong(seen, (seen + 1 - kBatch) | kSpilled, kAcqRel)) return false;
    side_count += kBatch;
    return true;
  }
  void borrow() {
    const Guard guard(side_lock);
    unsigned seen = kSpilled + 1;
    const unsigned flag = side_count > kBatch ? kSpilled : 0;
#ifdef FAULT
    if (!bits.compare_exchange_strong(seen, flag + 1, kAcqRel)) return;
    bits.fetch_add(kBatch, kAcqRel);
#else
    if (!bits.compare_exchange_strong(seen, flag + 1 + kBatch, kAcqRel)) return;
#endif
    side_count -= kBatch;
  }

  std::atomic<unsigned> bits{1};
  unsigned long side_count = 0;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Object>, "borrow-half-done");
