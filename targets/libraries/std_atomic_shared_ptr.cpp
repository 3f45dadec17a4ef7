#include <atomic>
#include <memory>

#include "aliasing.hpp"

struct StdAtomicSharedPtr : Aliasing<std::shared_ptr> {
  using Slot = std::atomic<Strong>;
  using WeakSlot = std::atomic<std::weak_ptr<std::byte>>;
  static Strong make(refrace::Token token) {
    return first_byte_of(std::make_shared<refrace::Payload>(token));
  }
  static long use_count(const Strong& strong) { return strong.use_count(); }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }
  static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) {
    return slot.compare_exchange_strong(expected, std::move(desired));
  }
  static bool compare_exchange_weak(Slot& slot, Strong& expected, Strong desired) {
    return slot.compare_exchange_weak(expected, std::move(desired));
  }

  static Strong load_weak(WeakSlot& slot) { return slot.load().lock(); }
  static void store_weak(WeakSlot& slot, const Strong& value) { slot.store(value); }
};
REFRACE_TARGET(StdAtomicSharedPtr, "std-atomic-shared-ptr");
