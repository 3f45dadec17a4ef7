// A slot whose store leaves it alone when it already has the value.
// Fault: that path forgets the reference that it was given.

#include "slots.hpp"

namespace faults {
namespace {

struct Adapter : WithSlot<Counted, LockedSlot<Counted>> {
  static void store(Slot& slot, Strong value) {
    const Guard guard(slot.lock);
    if (slot.value.get() == value.get()) {
#ifdef FAULT
      value.release();
#endif
      return;
    }
    std::swap(slot.value, value);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "same-value-kept");
