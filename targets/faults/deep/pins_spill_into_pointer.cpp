// A split count whose pins are in the pointer's two lowest bits.
// Fault: a reader does not wait while those are full, so the fourth pin changes the pointer.

#include <sched.h>

#include "../adapters/slots.hpp"
#include "../containers/common.hpp"

namespace faults {
namespace {

// As SplitSlot, which explains the reserve and the orders.
class NarrowSlot {
 public:
  ~NarrowSlot() { exchange({}); }

  Ref<Adjustable> load() {
    std::uintptr_t seen = pin();
    auto loaded = Ref<Adjustable>::retain(target(seen));
    while (target(seen) == loaded.get() && pins(seen) != 0) {
      if (word_.compare_exchange_weak(seen, seen - 1)) return loaded;
    }
    if (loaded) loaded->release();
    return loaded;
  }

  Ref<Adjustable> exchange(Ref<Adjustable> fresh) {
    if (fresh) fresh->adjust(kMostPins);
    const std::uintptr_t old = word_.exchange(reinterpret_cast<std::uintptr_t>(fresh.release()));
    if (target(old) != nullptr) target(old)->adjust(pins(old) - kMostPins);
    return Ref<Adjustable>(target(old));
  }

 private:
  static constexpr long kRoomForPins = 3;

  static long pins(std::uintptr_t word) { return static_cast<long>(word & kRoomForPins); }
  static Adjustable* target(std::uintptr_t word) {
    return reinterpret_cast<Adjustable*>(word - pins(word));
  }

  std::uintptr_t pin() {
    for (std::uintptr_t seen = word_;;) {
      if (target(seen) == nullptr) return 0;
      if (pins(seen) == kRoomForPins && !is_on("pins_spill_into_pointer")) {
        sched_yield();
        seen = word_;
      } else if (word_.compare_exchange_weak(seen, seen + 1)) {
        return seen + 1;
      }
    }
  }

  std::atomic<std::uintptr_t> word_{0};
};

using Adapter = WithSlot<Adjustable, NarrowSlot>;

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "pins-spill-into-pointer");
