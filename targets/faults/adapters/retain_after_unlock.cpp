// A slot under a spinlock.
// Fault: a load reads the pointer under the lock and retains it afterwards.

#include "slots.hpp"

namespace faults {
namespace {

struct Adapter : WithSlot<Counted, LockedSlot<Counted>> {
  static Strong load(Slot& slot) {
    slot.lock.lock();
    Counted* target = slot.value.get();
#ifdef FAULT
    slot.lock.unlock();
    return Strong::retain(target);
#else
    Strong loaded = Strong::retain(target);
    slot.lock.unlock();
    return loaded;
#endif
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "retain-after-unlock");
