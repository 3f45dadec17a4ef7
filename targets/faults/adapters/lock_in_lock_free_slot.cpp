// A slot that promises to be lock-free.
// Fault: it is built on a spinlock, so a suspended thread stops the others.

#include "slots.hpp"

namespace faults {
namespace {

#ifdef FAULT
using Cell = LockedSlot<Adjustable>;
#else
using Cell = SplitSlot<kMostPins>;
#endif

struct Adapter : WithSlot<Adjustable, Cell> {
  static constexpr const char* lock_free = "clone drop load store";
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "lock-in-lock-free-slot");
