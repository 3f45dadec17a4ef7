// A pool of idle handles, which gives out any of them. Each thread scans the slots from its own.
//
// Every access is seq_cst, so the exchange in take() pairs with the one in give().
#include "common.hpp"

namespace faults {
namespace {

using refrace::ThreadId;

constexpr int kSlots = 4;

// A scan may miss a slot that changes behind it, so both operations may fail beside another.
class HandlePool {
 public:
  bool give(ThreadId thread, Number handle) {
    for (int i = 0; i < kSlots; ++i) {
      int vacant = kVacant;
      if (slots_[(thread + i) % kSlots].compare_exchange_strong(vacant, handle)) return true;
    }
    return false;
  }

  std::optional<int> take(ThreadId thread) {
    const int home = thread % kSlots;
    // Fault: the scan ends at the last slot, so it fails with nothing in its way.
    const int end = is_on("pool_scan_stops_at_end") ? kSlots : home + kSlots;
    for (int i = home; i < end; ++i) {
      std::atomic<int>& slot = slots_[i % kSlots];
      const int seen = slot.load();
      if (seen == kVacant) continue;
      const int taken = slot.exchange(kVacant);
      // Fault: it gives what it saw, which another thread may have taken since.
      if (is_on("pool_trusts_its_peek")) return seen;
      if (taken != kVacant) return taken;
    }
    return std::nullopt;
  }

 private:
  static constexpr int kVacant = 0;
  std::atomic<int> slots_[kSlots] = {};
};

struct Adapter {
  using Shared = HandlePool;
  using Reference = references::Sequence<int, kSlots>;

  static bool give(Reference& idle, ThreadId, Number handle) { return idle.try_push(handle); }
  static bool was_idle(Reference& idle, const std::optional<int>& handle, ThreadId) {
    return handle ? std::erase(idle.values, *handle) == 1 : idle.values.empty();
  }

  static void operations(refrace::Operations<Adapter>& op) {
    op("give", &Shared::give, give).may_fail();
    op("take", &Shared::take).accepts(was_idle).may_fail();
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "handle-pool");
