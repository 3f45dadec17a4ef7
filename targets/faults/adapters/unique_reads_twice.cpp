// A control block with both counts in one word.
// Fault: `unique` reads the word once for each count, and misses a thread that trades its weak
// handle for a strong one in between.

#include <cstdint>

#include "parts.hpp"

namespace faults {
namespace {

constexpr std::uint64_t kStrong = 1;
constexpr std::uint64_t kWeak = std::uint64_t{1} << 32;

// Increments are relaxed, as the caller has a reference. Decrements pair with the last one, and
// with the acquire loads in is_unique().
struct Block : Storage {
  using Storage::Storage;
  void retain() { counts.fetch_add(kStrong, kRelaxed); }
  void release() {
    if (counts.fetch_sub(kStrong, kAcqRel) % kWeak != 1) return;
    destroy_payload();
    release_weak();
  }
  bool try_retain() {
    std::uint64_t seen = counts.load(kRelaxed);
    while (seen % kWeak != 0 && !counts.compare_exchange_weak(seen, seen + kStrong, kRelaxed)) {
    }
    return seen % kWeak != 0;
  }
  void downgrade() { retain_weak(); }
  void retain_weak() { counts.fetch_add(kWeak, kRelaxed); }
  void release_weak() {
    if (counts.fetch_sub(kWeak, kAcqRel) == kWeak) delete this;
  }
  bool is_unique() const {
#ifdef FAULT
    return counts.load(kAcquire) % kWeak == 1 && counts.load(kAcquire) / kWeak == 1;
#else
    return counts.load(kAcquire) == kStrong + kWeak;
#endif
  }

  std::atomic<std::uint64_t> counts{kStrong + kWeak};
};

struct Adapter : WithWeak<Block> {
  static bool unique(Strong& strong) { return strong->is_unique(); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "unique-reads-twice");
