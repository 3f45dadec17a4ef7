#include <boost/smart_ptr/enable_shared_from_this.hpp>
#include <boost/smart_ptr/shared_ptr.hpp>
#include <boost/smart_ptr/weak_ptr.hpp>

#include "shared_from_this.hpp"

struct BoostSharedPtr
    : SharedFromThis<boost::shared_ptr, boost::weak_ptr, boost::enable_shared_from_this> {
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};
REFRACE_TARGET(BoostSharedPtr, "boost-shared-ptr");
