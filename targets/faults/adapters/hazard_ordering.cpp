// A slot whose readers announce the target in a hazard pointer, and whose writers wait for them.
// Fault: release and acquire where both sides need seq_cst, so each can miss the other's write.

#include <sched.h>

#include "slots.hpp"

namespace faults {
namespace {

#ifdef FAULT
constexpr auto kWrite = kAcqRel;
constexpr auto kRead = kAcquire;
#else
// Each side writes its own word and then reads the other's. Only a total order rules out that
// both read the old value.
constexpr auto kWrite = std::memory_order_seq_cst;
constexpr auto kRead = std::memory_order_seq_cst;
#endif

std::atomic<Counted*> hazards[2];

std::atomic<Counted*>& announce(Counted* target) {
  for (;; sched_yield()) {
    for (auto& hazard : hazards) {
      Counted* vacant = nullptr;
      if (hazard.compare_exchange_strong(vacant, target, kWrite)) return hazard;
    }
  }
}

class HazardSlot {
 public:
  ~HazardSlot() { exchange({}); }

  Ref<Counted> load() {
    while (Counted* announced = target_.load(kRead)) {
      auto& hazard = announce(announced);
      Counted* current = target_.load(kRead);
      auto loaded = Ref<Counted>::retain(current == announced ? current : nullptr);
      // Release: pairs with the writer's wait, which must see the retain.
      hazard.store(nullptr, kRelease);
      if (loaded) return loaded;
    }
    return {};
  }

  Ref<Counted> exchange(Ref<Counted> fresh) {
    Ref<Counted> old(target_.exchange(fresh.release(), kWrite));
    for (auto& hazard : hazards) {
      while (old && hazard.load(kRead) == old.get()) sched_yield();
    }
    return old;
  }

 private:
  std::atomic<Counted*> target_{nullptr};
};

using Adapter = WithSlot<Counted, HazardSlot>;

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "hazard-ordering");
