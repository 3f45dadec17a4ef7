#include <atomic>
#include <memory>

#include "aliasing.hpp"

struct StdAtomicWait : Aliasing<std::shared_ptr> {
  using Slot = std::atomic<Strong>;
  static Strong make(refrace::Token token) {
    return first_byte_of(std::make_shared<refrace::Payload>(token));
  }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static void wait(Slot& slot, const Strong& old) { slot.wait(old); }
  static void notify(Slot& slot) { slot.notify_all(); }
};
REFRACE_TARGET(StdAtomicWait, "std-atomic-wait");
