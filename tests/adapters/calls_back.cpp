// An intrusive pointer whose library calls user code. It is correct unless MODE names a fault.
#include <atomic>
#include <mutex>
#include <utility>

#include "intrusive.hpp"

struct CallsBack {
  struct Count {
    std::atomic<int> owners = 1;
  };
  struct Node : Count, refrace::Payload {
    explicit Node(refrace::Token token) : Payload(token) {}
  };
  struct Thrown {};
  static inline thread_local Node* throws_for = nullptr;

  static void finalize(Node* node) {
    node->~Node();
    if (throws_for == node) throw Thrown{};
  }

  static void retain(Node* node) { ++node->owners; }
  static void release(Node* node) {
    if (--node->owners != 0) return;
    // So that a reference which the destructor takes and drops is not the last one again.
    if (!mode("destroys_again")) node->owners = 1;
    try {
      finalize(node);
    } catch (const Thrown&) {
      if (mode("unwinding_leaks")) return;
    }
    operator delete(node);
  }

  using Strong = refrace::Handle<Node, retain, release>;
  struct Slot {
    std::mutex mutex;
    Strong value;
  };

  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
  static Strong retain_this(refrace::Payload& payload) {
    return Strong::retain(&static_cast<Node&>(payload));
  }
  static void drop_throwing(Strong strong) {
    Node* outer = std::exchange(throws_for, strong.get());
    strong = {};
    throws_for = outer;
  }

  static Strong load(Slot& slot) {
    std::unique_lock lock(slot.mutex);
    Strong value = slot.value;
    if (!mode("calls_under_lock")) lock.unlock();
    if (value) value->run_script();
    return value;
  }
  static void store(Slot& slot, Strong value) {
    const std::lock_guard lock(slot.mutex);
    std::swap(slot.value, value);
  }
};
REFRACE_TARGET(CallsBack, "calls-back");
