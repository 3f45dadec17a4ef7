// A slot under a spinlock that never yields.
// Fault: a store releases the old value under the lock, and its destructor may use the slot.

#include "slots.hpp"

namespace faults {
namespace {

struct Adapter : WithSlot<Counted, LockedSlot<Counted>> {
  static void store(Slot& slot, Strong value) {
    const Guard guard(slot.lock);
#ifdef FAULT
    slot.value = std::move(value);
#else
    std::swap(slot.value, value);
#endif
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "release-under-spinlock");
