#include <boost/smart_ptr/atomic_shared_ptr.hpp>
#include <boost/smart_ptr/make_shared.hpp>
#include <refrace/target.hpp>

struct BoostAtomicSharedPtr {
  using Strong = boost::shared_ptr<refrace::Payload>;
  using Slot = boost::atomic_shared_ptr<refrace::Payload>;
  static Strong make(refrace::Token token) { return boost::make_shared<refrace::Payload>(token); }
  static long use_count(const Strong& strong) { return strong.use_count(); }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }
};
REFRACE_TARGET(BoostAtomicSharedPtr, "boost-atomic-shared-ptr");
