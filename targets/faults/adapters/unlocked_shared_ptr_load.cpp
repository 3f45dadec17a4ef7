// A std::shared_ptr shared through the free atomic functions, whose locks are in libstdc++.so.
// Fault: a load copies the pointer without them.

#include <memory>

#include "parts.hpp"

namespace faults {
namespace {

// C++20 deprecates these functions, and their locks are the point here.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

struct Adapter {
  using Strong = std::shared_ptr<Payload>;
  using Slot = Strong;
  static Strong make(Token token) { return std::make_shared<Payload>(token); }
  static Strong load(Slot& slot) {
#ifdef FAULT
    return slot;
#else
    return std::atomic_load(&slot);
#endif
  }
  static void store(Slot& slot, Strong value) { std::atomic_store(&slot, std::move(value)); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "unlocked-shared-ptr-load");
