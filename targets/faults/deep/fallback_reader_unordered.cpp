// A slot under hazard pointers. A reader whose target keeps changing asks all writers to wait.
// Fault: that reader loads the slot with acquire, and so may get a target whose writer missed it.

#include <sched.h>

#include "../adapters/slots.hpp"
#include "../containers/common.hpp"

namespace faults {
namespace {

// Each side writes its own word and then reads the other's, so accesses are seq_cst.
class FallbackSlot {
 public:
  ~FallbackSlot() { exchange({}); }

  Ref<Counted> load() {
    for (int tries = 0; tries < kPatience; ++tries) {
      Counted* announced = target_;
      if (announced == nullptr) return {};
      auto& hazard = announce(announced);
      auto loaded = Ref<Counted>::retain(target_ == announced ? announced : nullptr);
      hazard = nullptr;
      if (loaded) return loaded;
    }
    ++insisting_;
    const auto order = is_on("fallback_reader_unordered") ? kAcquire : std::memory_order_seq_cst;
    auto loaded = Ref<Counted>::retain(target_.load(order));
    --insisting_;
    return loaded;
  }

  Ref<Counted> exchange(Ref<Counted> fresh) {
    Ref<Counted> old(target_.exchange(fresh.release()));
    for (auto& hazard : hazards_) {
      while (old && hazard == old.get()) sched_yield();
    }
    while (insisting_ != 0) sched_yield();
    return old;
  }

 private:
  static constexpr int kPatience = 2;

  std::atomic<Counted*>& announce(Counted* target) {
    for (;; sched_yield()) {
      for (auto& hazard : hazards_) {
        Counted* vacant = nullptr;
        if (hazard.compare_exchange_strong(vacant, target)) return hazard;
      }
    }
  }

  std::atomic<Counted*> target_{nullptr};
  std::atomic<Counted*> hazards_[2] = {};
  std::atomic<int> insisting_{0};
};

using Adapter = WithSlot<Counted, FallbackSlot>;

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "fallback-reader-unordered");
