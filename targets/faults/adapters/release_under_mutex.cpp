// Associations in a list on each owner, under one std::mutex in a function-local static.
// Fault: replacing a value releases the old one under the mutex, and its destructor may need it.

#include <mutex>
#include <utility>

#include "parts.hpp"

namespace faults {
namespace {

// Never destroyed, so that it outlasts every other static.
std::mutex& association_mutex() {
  static auto* mutex = new std::mutex;
  return *mutex;
}

struct Object;

struct Entry {
  const void* key;
  Ref<Object> value;
  Entry* next;
};

struct Object : Storage {
  using Storage::Storage;
  void retain() { count.increment(); }
  void release() {
    if (!count.decrement()) return;
    destroy_payload();
    while (entries != nullptr) delete std::exchange(entries, entries->next);
    delete this;
  }
  Ref<Object>& value_of(const void* key) {
    for (Entry* entry = entries; entry != nullptr; entry = entry->next) {
      if (entry->key == key) return entry->value;
    }
    entries = new Entry{key, {}, entries};
    return entries->value;
  }

  Count count;
  Entry* entries = nullptr;
};

struct Adapter : Intrusive<Object> {
  static Payload& payload(const Strong& strong) { return strong->payload(); }
  static void set_associated(const Strong& owner, const void* key, Strong value) {
    const std::lock_guard guard(association_mutex());
#ifdef FAULT
    owner->value_of(key) = std::move(value);
#else
    std::swap(owner->value_of(key), value);
#endif
  }
  static Strong get_associated(const Strong& owner, const void* key) {
    const std::lock_guard guard(association_mutex());
    return owner->value_of(key);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "release-under-mutex");
