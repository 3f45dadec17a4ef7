#include <memory>
#include <refrace/target.hpp>

struct StdSharedPtr {
  using Strong = std::shared_ptr<refrace::Payload>;
  using Weak = std::weak_ptr<refrace::Payload>;
  static constexpr bool keeps_on_self_move = true;
  static constexpr bool survives_bad_alloc = true;

  static Strong make(refrace::Token token) { return std::make_shared<refrace::Payload>(token); }
  static Weak downgrade(const Strong& strong) { return strong; }
  static Strong upgrade(const Weak& weak) { return weak.lock(); }
  static long use_count(const Strong& strong) { return strong.use_count(); }
};
REFRACE_TARGET(StdSharedPtr, "std-shared-ptr");
