// The target rc.
#include "shared_value.hpp"

namespace under_test {

struct Rcs : SharedAdapter<rt::detail::RcCounts> {
  static constexpr bool confined = true;  // for benchmarks

  static void declare_extensions() {
    SharedAdapter::declare_extensions();
    refrace_declare_trait("confined", "");
  }
};

}  // namespace under_test

REFRACE_TARGET(under_test::Rcs, "rc");
