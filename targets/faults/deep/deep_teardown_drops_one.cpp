// Destructors that nest too deep are put off until the outermost has ended, as in CPython.
// Fault: once their list is full, a further object takes the place of the last.

#include "../containers/common.hpp"

namespace faults {
namespace {

struct Nested : Payload {
  using Payload::Payload;
  void retain() { count.increment(); }
  void release() {
    if (!count.decrement()) return;
    const bool is_full = waiting == kRoom;
    if (depth >= kDeepest && (!is_full || is_on("deep_teardown_drops_one"))) {
      put_off[is_full ? kRoom - 1 : waiting++] = this;
      return;
    }
    ++depth;
    delete this;
    while (depth == 1 && waiting != 0) delete put_off[--waiting];
    --depth;
  }

  static constexpr int kDeepest = 3;
  static constexpr int kRoom = 2;
  static inline thread_local int depth = 0;
  static inline thread_local int waiting = 0;
  static inline thread_local Nested* put_off[kRoom] = {};

  Count count;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Nested>, "deep-teardown-drops-one");
