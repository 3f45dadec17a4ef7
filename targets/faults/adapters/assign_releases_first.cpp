// A smart pointer with its own assignment operator, which guards against self-assignment.
// Fault: it releases the old object before it reads the source, which that object may own.

#include "parts.hpp"

namespace faults {
namespace {

class Pointer {
 public:
  Pointer() = default;
  explicit Pointer(Counted* owned) : object_(owned) {}
  Pointer(const Pointer& other) : object_(retain(other.object_)) {}
  Pointer& operator=(const Pointer& other) {
    if (this == &other) return *this;
    Counted* old = object_;
#ifdef FAULT
    release(old);
    object_ = retain(other.object_);
#else
    object_ = retain(other.object_);
    release(old);
#endif
    return *this;
  }
  ~Pointer() { release(object_); }

  Payload& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  static Counted* retain(Counted* object) {
    if (object != nullptr) object->retain();
    return object;
  }
  static void release(Counted* object) {
    if (object != nullptr) object->release();
  }

  Counted* object_ = nullptr;
};

struct Adapter {
  using Strong = Pointer;
  static Strong make(Token token) { return Pointer(new Counted(token)); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "assign-releases-first");
