// A control block whose `unique` locks the weak count by setting it to the largest value.
// Fault: a downgrade tests for overflow before it tests for the lock, and aborts.

#include <climits>
#include <cstdlib>

#include "parts.hpp"

namespace faults {
namespace {

constexpr long kLocked = LONG_MAX;
constexpr long kMostWeak = LONG_MAX / 2;

struct Block : Storage {
  using Storage::Storage;
  void retain() { strong.increment(); }
  void release() {
    if (!strong.decrement()) return;
    destroy_payload();
    release_weak();
  }
  bool try_retain() { return strong.increment_unless_zero(); }
  void downgrade() {
    for (;;) {
      long seen = weak.load(kRelaxed);  // a guess for the compare-and-swap to confirm
#ifndef FAULT
      if (seen == kLocked) continue;
#endif
      if (seen > kMostWeak) std::abort();
      // Acquire: pairs with the unlock in is_unique().
      if (weak.compare_exchange_weak(seen, seen + 1, kAcquire, kRelaxed)) return;
    }
  }
  // Relaxed: the caller has a weak handle, so the count is not locked.
  void retain_weak() { weak.fetch_add(1, kRelaxed); }
  void release_weak() {
    // Pairs with the last decrement, and with the lock in is_unique().
    if (weak.fetch_sub(1, kAcqRel) == 1) delete this;
  }
  bool is_unique() {
    long no_handle = 1;
    // Acquire: pairs with release_weak(), to see an upgrade that came before it.
    if (!weak.compare_exchange_strong(no_handle, kLocked, kAcquire, kRelaxed)) return false;
    const bool unique = strong.load() == 1;
    weak.store(1, kRelease);  // pairs with downgrade()
    return unique;
  }

  Count strong;
  std::atomic<long> weak{1};
};

struct Adapter : WithWeak<Block> {
  static bool unique(Strong& strong) { return strong->is_unique(); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "locked-value-overflows");
