// A lock-free slot with a split count.
// Fault: the slot holds no counts to spare, so a reader can release its pin's count before the
// writer has added it.

#include "slots.hpp"

namespace faults {
namespace {

#ifdef FAULT
using Adapter = WithSlot<Adjustable, SplitSlot<0>>;
#else
using Adapter = WithSlot<Adjustable, SplitSlot<kMostPins>>;
#endif

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "split-count-no-reserve");
