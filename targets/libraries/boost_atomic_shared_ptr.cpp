#include <boost/smart_ptr/atomic_shared_ptr.hpp>
#include <boost/smart_ptr/make_shared.hpp>

#include "aliasing.hpp"

struct BoostAtomicSharedPtr : Aliasing<boost::shared_ptr> {
  using Slot = boost::atomic_shared_ptr<std::byte>;
  static Strong make(refrace::Token token) {
    return first_byte_of(boost::make_shared<refrace::Payload>(token));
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
};
REFRACE_TARGET(BoostAtomicSharedPtr, "boost-atomic-shared-ptr");
