// A control block that points to its object, and frees it early when weak handles outlast it.
// Fault: the early free leaves the pointer set, and the last weak handle frees it again.

#include <cstdlib>

#include "parts.hpp"

namespace faults {
namespace {

struct Block {
  explicit Block(Token token) : object(::new(std::malloc(sizeof(Payload))) Payload(token)) {}
  ~Block() { std::free(object); }
  Payload& payload() const { return *object; }

  void retain() { strong.increment(); }
  void release() {
    if (!strong.decrement()) return;
    object->~Payload();
    if (weak.load() > 1) {
      std::free(object);
#ifndef FAULT
      object = nullptr;
#endif
    }
    release_weak();
  }
  bool try_retain() { return strong.increment_unless_zero(); }
  void downgrade() { weak.increment(); }
  void retain_weak() { weak.increment(); }
  void release_weak() {
    if (weak.decrement()) delete this;
  }

  Payload* object;
  Count strong;
  Count weak;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::WithWeak<faults::Block>, "storage-freed-twice");
