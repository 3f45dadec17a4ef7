// The targets std-shared-from-this and libcxx-shared-ptr.
#include <memory>

#include "shared_from_this.hpp"

struct StdFromThis : SharedFromThis<std::shared_ptr, std::weak_ptr, std::enable_shared_from_this> {
  // Not make_shared: with a block of its own, the object is freed while weak handles remain.
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};
REFRACE_TARGET(StdFromThis, "std-shared-from-this");
