// A copy-on-write buffer in the manner of a C library, with the compiler's atomic built-ins.
// Fault: the test for a sole owner is relaxed, so the write races with a former owner's read.

#include <cstdlib>

#include "parts.hpp"

namespace faults {
namespace {

struct Buffer {
  int references;
  Payload contents;
};

Buffer* buffer_new(Token token) {
  return ::new (std::malloc(sizeof(Buffer))) Buffer{1, Payload(token)};
}

// Relaxed: the caller has a reference.
void buffer_ref(Buffer* buffer) { __atomic_add_fetch(&buffer->references, 1, __ATOMIC_RELAXED); }

void buffer_unref(Buffer* buffer) {
  // Pairs with the last decrement, and with buffer_is_writable().
  if (__atomic_sub_fetch(&buffer->references, 1, __ATOMIC_ACQ_REL) != 0) return;
  buffer->~Buffer();
  std::free(buffer);
}

bool buffer_is_writable(Buffer* buffer) {
#ifdef FAULT
  return __atomic_load_n(&buffer->references, __ATOMIC_RELAXED) == 1;
#else
  // Acquire: pairs with buffer_unref().
  return __atomic_load_n(&buffer->references, __ATOMIC_ACQUIRE) == 1;
#endif
}

struct Adapter {
  using Strong = refrace::Handle<Buffer, buffer_ref, buffer_unref>;
  static Strong make(Token token) { return Strong(buffer_new(token)); }
  static Payload& payload(const Strong& strong) { return strong->contents; }
  static bool unique(Strong& strong) { return buffer_is_writable(strong.get()); }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "relaxed-unique");
