// The targets std-atomic-load and libcxx-atomic-load.
#include <memory>

#include "aliasing.hpp"

struct StdAtomicLoad : Aliasing<std::shared_ptr> {
  using Slot = Strong;
  static Strong make(refrace::Token token) {
    return first_byte_of(std::make_shared<refrace::Payload>(token));
  }
  static long use_count(const Strong& strong) { return strong.use_count(); }

  static Strong load(Slot& slot) { return std::atomic_load(&slot); }
  static void store(Slot& slot, Strong value) { std::atomic_store(&slot, std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) {
    return std::atomic_exchange(&slot, std::move(value));
  }
  static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) {
    return std::atomic_compare_exchange_strong(&slot, &expected, std::move(desired));
  }
  static bool compare_exchange_weak(Slot& slot, Strong& expected, Strong desired) {
    return std::atomic_compare_exchange_weak(&slot, &expected, std::move(desired));
  }
};
REFRACE_TARGET(StdAtomicLoad, "std-atomic-load");
