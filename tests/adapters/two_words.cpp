// A pointer with aliases, weak references to `this`, and a slot to wait on. It is correct unless
// MODE names a fault.
#include <condition_variable>
#include <memory>
#include <mutex>

#include "intrusive.hpp"

struct TwoWords {
  struct Node;
  struct Part {
    Node* whole;
  };
  struct Parts {
    Part first;
    Part second;
  };
  struct Node : Parts, refrace::Payload {
    explicit Node(refrace::Token token) : Parts{{this}, {this}}, Payload(token) {}
  };
  using Strong = std::shared_ptr<Part>;
  struct Weak {
    std::weak_ptr<Part> counted;
    Part* raw = nullptr;
    Strong revived;
  };
  struct Slot {
    std::mutex mutex;
    std::condition_variable changed;
    Strong value;
  };
  struct WeakSlot {
    std::mutex mutex;
    Weak value;
  };

  static Strong make(refrace::Token token) {
    const std::shared_ptr<Node> node(new Node(token));
    return {node, &node->first};
  }
  static refrace::Payload& payload(const Strong& strong) { return *strong->whole; }
  static Strong alias(const Strong& strong) {
    Node& node = *strong->whole;
    return {strong, strong.get() == &node.first ? &node.second : &node.first};
  }

  static Weak downgrade(const Strong& strong) { return {strong, strong.get(), {}}; }
  static Strong upgrade(const Weak& weak) { return weak.counted.lock(); }
  static Strong upgrade_converted(const Weak& weak) {
    if (mode("converts_first") && weak.raw != nullptr && weak.raw->whole == nullptr) return {};
    return upgrade(weak);
  }
  static Weak weak_this(refrace::Payload& payload) {
    if (!mode("revives")) return {};
    const Strong revived(&static_cast<Node&>(payload).first, [](Part*) {});
    return {revived, nullptr, revived};
  }

  static void set(WeakSlot& slot, Weak value) {
    const std::lock_guard lock(slot.mutex);
    std::swap(slot.value, value);
  }
  static void store_weak(WeakSlot& slot, const Strong& value) { set(slot, downgrade(value)); }
  static void store_weak_this(WeakSlot& slot, refrace::Payload& self) {
    set(slot, weak_this(self));
  }
  static Strong load_weak(WeakSlot& slot) {
    const std::lock_guard lock(slot.mutex);
    return upgrade(slot.value);
  }

  static Strong load(Slot& slot) {
    const std::lock_guard lock(slot.mutex);
    return slot.value;
  }
  static void store(Slot& slot, Strong value) {
    const std::lock_guard lock(slot.mutex);
    slot.value.swap(value);
  }
  static void wait(Slot& slot, const Strong& old) {
    std::unique_lock lock(slot.mutex);
    if (slot.value != old) return;
    if (mode("waits_once")) return slot.changed.wait(lock);
    slot.changed.wait(lock, [&] {
      if (!mode("watches_one_word")) return slot.value != old;
      return slot.value.owner_before(old) || old.owner_before(slot.value);
    });
  }
  static void notify(Slot& slot) {
    if (mode("wakes_one")) return slot.changed.notify_one();
    slot.changed.notify_all();
  }
};
REFRACE_TARGET(TwoWords, "two-words");
