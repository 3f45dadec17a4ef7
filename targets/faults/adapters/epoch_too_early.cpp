// A slot whose old values wait in limbo until the readers of their epoch have left.
// Fault: an advance releases what was retired in the epoch it ends, not in the one before.

#include <utility>

#include "parts.hpp"

namespace faults {
namespace {

struct Retired {
  Ref<Counted> value;
  Retired* next;
};

// Sequentially consistent: a reader registers and then reads a slot, while a writer swaps the slot
// and then looks for readers.
std::atomic<unsigned> epoch{0};
std::atomic<long> readers[2];
SpinLock limbo_lock;
Retired* limbo[2];

void try_advance() {
  Retired* ripe = nullptr;
  {
    const Guard guard(limbo_lock);
    const unsigned current = epoch.load();
    const unsigned previous = 1 - current;
    if (readers[previous].load() != 0) return;
#ifdef FAULT
    std::swap(ripe, limbo[current]);
#else
    std::swap(ripe, limbo[previous]);
#endif
    epoch.store(previous);
  }
  while (ripe != nullptr) delete std::exchange(ripe, ripe->next);
}

void retire(Counted* old) {
  const Guard guard(limbo_lock);
  Retired*& list = limbo[epoch.load()];
  list = new Retired{Ref<Counted>(old), list};
}

struct Adapter : Intrusive<Counted> {
  struct Slot {
    ~Slot() { const Strong last(target.exchange(nullptr)); }
    std::atomic<Counted*> target{nullptr};
  };

  // A value waits for both counters to be seen at zero, so a late reader may join either.
  static Strong load(Slot& slot) {
    std::atomic<long>& company = readers[epoch.load()];
    ++company;
    Strong loaded = Strong::retain(slot.target.load());
    --company;
    return loaded;
  }
  static void store(Slot& slot, Strong value) {
    if (Counted* old = slot.target.exchange(value.release())) retire(old);
    try_advance();
  }
  static void collect() {
    try_advance();
    try_advance();
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "epoch-too-early");
