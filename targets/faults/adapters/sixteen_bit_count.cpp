// An intrusive count.
// Fault: it has 16 bits, and wraps.

#include <cstdint>

#include "parts.hpp"

namespace faults {
namespace {

struct Object : Payload {
  using Payload::Payload;
  // Relaxed: the caller has a reference.
  void retain() { count.fetch_add(1, kRelaxed); }
  void release() {
    // Pairs with the last decrement.
    if (count.fetch_sub(1, kAcqRel) == 1) delete this;
  }

#ifdef FAULT
  std::atomic<std::uint16_t> count{1};
#else
  std::atomic<std::uint64_t> count{1};
#endif
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Object>, "sixteen-bit-count");
