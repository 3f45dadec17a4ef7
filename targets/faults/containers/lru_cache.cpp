// A cache of counted objects, which keeps the two that were used last.
#include <algorithm>
#include <mutex>

#include "common.hpp"

namespace faults {
namespace {

struct Cached : Payload {
  using Payload::Payload;
  void retain() { count.increment(); }
  void release() {
    if (count.decrement()) delete this;
  }
  Count count;
};

using Key = refrace::Key<4>;

class LruCache {
 public:
  Ref<Cached> find(Key key) {
    std::unique_lock lock(mutex_);
    Cached* object = touch(key);
    // Fault: the object can be evicted before the caller has its reference.
    if (is_on("cache_retains_after_unlock")) lock.unlock();
    return object != nullptr ? Ref<Cached>::retain(object) : Ref<Cached>();
  }

  // The key's object, which is made outside the lock if there is none.
  Ref<Cached> intern(Key key, Token token) {
    if (Ref<Cached> found = find(key)) return found;
    Ref<Cached> made(new Cached(token));
    Entry evicted;  // outlives the lock
    const std::lock_guard lock(mutex_);
    // Fault: there is no second look, so two callers get different objects for one key.
    if (!is_on("cache_interns_twice")) {
      if (Cached* rival = touch(key)) return Ref<Cached>::retain(rival);
    }
    evicted = std::exchange(entries_[kCapacity - 1], {key, made});
    move_to_front(entries_ + kCapacity - 1);
    return made;
  }

 private:
  struct Entry {
    int key = -1;
    Ref<Cached> object;
  };
  static constexpr int kCapacity = 2;

  void move_to_front(Entry* entry) { std::rotate(entries_, entry, entry + 1); }

  Cached* touch(int key) {
    for (Entry& entry : entries_) {
      if (entry.key != key) continue;
      move_to_front(&entry);
      return entries_[0].object.get();
    }
    return nullptr;
  }

  std::mutex mutex_;
  Entry entries_[kCapacity];  // the last used first
};

struct Adapter : Intrusive<Cached> {
  using Shared = LruCache;
  static void operations(refrace::Operations<Adapter>& op) {
    op("find", &Shared::find);
    op("intern", &Shared::intern);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "lru-cache");
