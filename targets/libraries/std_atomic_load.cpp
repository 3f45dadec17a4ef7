// The targets std-atomic-load and libcxx-atomic-load.
#include <memory>
#include <refrace/target.hpp>

struct StdAtomicLoad {
  using Strong = std::shared_ptr<refrace::Payload>;
  using Slot = Strong;
  static Strong make(refrace::Token token) { return std::make_shared<refrace::Payload>(token); }
  static long use_count(const Strong& strong) { return strong.use_count(); }

  static Strong load(Slot& slot) { return std::atomic_load(&slot); }
  static void store(Slot& slot, Strong value) { std::atomic_store(&slot, std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) {
    return std::atomic_exchange(&slot, std::move(value));
  }
};
REFRACE_TARGET(StdAtomicLoad, "std-atomic-load");
