// An intrusive count, and a side block that the first weak handle installs.
// Fault: no loop around the weak compare-and-swap that installs the block. A failure is taken to
// mean that another thread has installed one, which is untrue only when it is spurious.

#include "parts.hpp"

namespace faults {
namespace {

struct Object;

struct Side {
  void retain_weak() { weak.increment(); }
  void release_weak() {
    if (weak.decrement()) delete this;
  }

  SpinLock lock;
  Object* object = nullptr;
  Count weak;
};

struct Object : Payload {
  using Payload::Payload;
  void retain() { count.increment(); }
  void release() {
    if (!count.decrement()) return;
    // Relaxed: the block's maker was an owner, and has since decremented the count.
    if (const WeakRef<Side> block{side.load(kRelaxed)}) {
      const Guard guard(block->lock);
      block->object = nullptr;
    }
    delete this;
  }
  Side* ensure_side() {
    // Acquire: pairs with the compare-and-swap of the thread that installed it.
    Side* seen = side.load(kAcquire);
    if (seen != nullptr) return seen;
    auto* fresh = new Side;
    fresh->object = this;
#ifdef FAULT
    if (side.compare_exchange_weak(seen, fresh, kAcqRel)) return fresh;
#else
    while (seen == nullptr) {
      if (side.compare_exchange_weak(seen, fresh, kAcqRel)) return fresh;
    }
#endif
    delete fresh;
    return seen;
  }

  Count count;
  std::atomic<Side*> side{nullptr};
};

struct Adapter : Intrusive<Object> {
  using Weak = WeakRef<Side>;
  static Weak downgrade(const Strong& strong) {
    Side* side = strong->ensure_side();
    side->retain_weak();
    return Weak(side);
  }
  static Strong upgrade(const Weak& weak) {
    const Guard guard(weak->lock);
    Object* object = weak->object;
    return Strong(object != nullptr && object->count.increment_unless_zero() ? object : nullptr);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "spurious-failure");
