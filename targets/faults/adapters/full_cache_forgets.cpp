// An intrusive count, with a thread_local cache of freed objects.
// Fault: a full cache takes the next block in place of its newest, which nobody frees.

#include <cstddef>

#include "parts.hpp"

namespace faults {
namespace {

class Cache {
 public:
  ~Cache() {
    while (size_ > 0) ::operator delete(blocks_[--size_]);
  }
  void* take(std::size_t bytes) { return size_ > 0 ? blocks_[--size_] : ::operator new(bytes); }
  void give(void* block) {
    if (size_ == kCapacity) {
      --size_;
#ifndef FAULT
      ::operator delete(blocks_[size_]);
#endif
    }
    blocks_[size_++] = block;
  }

 private:
  static constexpr int kCapacity = 2;
  void* blocks_[kCapacity] = {};
  int size_ = 0;
};

thread_local Cache cache;

struct Object : Payload {
  using Payload::Payload;
  static void* operator new(std::size_t bytes) { return cache.take(bytes); }
  static void operator delete(void* block) { cache.give(block); }
  void retain() { count.increment(); }
  void release() {
    if (count.decrement()) delete this;
  }

  Count count;
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Object>, "full-cache-forgets");
