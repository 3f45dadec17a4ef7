#include <atomic>
#include <memory>
#include <refrace/target.hpp>

struct StdAtomicSharedPtr {
  using Strong = std::shared_ptr<refrace::Payload>;
  using Slot = std::atomic<Strong>;
  using WeakSlot = std::atomic<std::weak_ptr<refrace::Payload>>;
  static Strong make(refrace::Token token) { return std::make_shared<refrace::Payload>(token); }
  static long use_count(const Strong& strong) { return strong.use_count(); }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }

  static Strong load_weak(WeakSlot& slot) { return slot.load().lock(); }
  static void store_weak(WeakSlot& slot, const Strong& value) { slot.store(value); }
};
REFRACE_TARGET(StdAtomicSharedPtr, "std-atomic-shared-ptr");
