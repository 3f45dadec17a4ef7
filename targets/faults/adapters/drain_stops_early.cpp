// An intrusive count that avoids deep recursion: an object that dies inside a destructor waits in
// a thread_local list, which the outermost release drains.
// Fault: the drain takes the list once, and misses what its own destructors add.

#include <utility>

#include "parts.hpp"

namespace faults {
namespace {

struct Object : Payload {
  using Payload::Payload;
  void retain() { count.increment(); }
  void release() {
    if (!count.decrement()) return;
    if (std::exchange(draining, true)) {
      next = std::exchange(waiting, this);
      return;
    }
    delete this;
#ifdef FAULT
    destroy_batch();
#else
    while (waiting != nullptr) destroy_batch();
#endif
    draining = false;
  }
  static void destroy_batch() {
    Object* batch = std::exchange(waiting, nullptr);
    while (batch != nullptr) delete std::exchange(batch, batch->next);
  }

  static inline thread_local bool draining = false;
  static inline thread_local Object* waiting = nullptr;
  Count count;
  Object* next = nullptr;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Object>, "drain-stops-early");
