// Associations in an array on each owner, which starts with four places and doubles.
// Fault: growing copies one entry too few.

#include <cstddef>
#include <utility>

#include "parts.hpp"

namespace faults {
namespace {

struct Object;

struct Entry {
  const void* key;
  Object* value;
};

struct Object : Storage {
  using Storage::Storage;
  void retain() { count.increment(); }
  void release() {
    if (!count.decrement()) return;
    destroy_payload();
    for (std::size_t i = 0; i < size; ++i) const Ref<Object> released(entries[i].value);
    delete[] entries;
    delete this;
  }
  Entry* find(const void* key) const {
    for (std::size_t i = size; i-- > 0;) {
      if (entries[i].key == key) return &entries[i];
    }
    return nullptr;
  }
  Entry* append(const void* key) {
    if (size == capacity) grow();
    entries[size].key = key;
    return &entries[size++];
  }
  void grow() {
    capacity = capacity == 0 ? 4 : capacity * 2;
    auto* larger = new Entry[capacity]();
#ifdef FAULT
    for (std::size_t i = 0; i + 1 < size; ++i) larger[i] = entries[i];
#else
    for (std::size_t i = 0; i < size; ++i) larger[i] = entries[i];
#endif
    delete[] std::exchange(entries, larger);
  }

  Count count;
  SpinLock lock;
  Entry* entries = nullptr;
  std::size_t size = 0;
  std::size_t capacity = 0;
};

struct Adapter : Intrusive<Object> {
  static Payload& payload(const Strong& strong) { return strong->payload(); }
  static void set_associated(const Strong& owner, const void* key, Strong value) {
    Strong old;  // released after the lock
    const Guard guard(owner->lock);
    Entry* entry = owner->find(key);
    if (entry == nullptr) entry = owner->append(key);
    old = Strong(std::exchange(entry->value, value.release()));
  }
  static Strong get_associated(const Strong& owner, const void* key) {
    const Guard guard(owner->lock);
    const Entry* entry = owner->find(key);
    return Strong::retain(entry != nullptr ? entry->value : nullptr);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "growth-loses-entry");
