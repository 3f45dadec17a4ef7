#include <atomic>
#include <memory>
#include <refrace/target.hpp>

struct StdAtomicWait {
  struct Node;
  // A handle points to one of its object's two parts, and its alias to the other.
  struct Part {
    Node* whole;
  };
  struct Node : refrace::Payload {
    using Payload::Payload;
    Part first{this};
    Part second{this};
  };
  using Strong = std::shared_ptr<Part>;
  using Slot = std::atomic<Strong>;

  static Strong make(refrace::Token token) {
    const auto node = std::make_shared<Node>(token);
    return {node, &node->first};
  }
  static refrace::Payload& payload(const Strong& strong) { return *strong->whole; }
  static Strong alias(const Strong& strong) {
    Node& node = *strong->whole;
    return {strong, strong.get() == &node.first ? &node.second : &node.first};
  }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static void wait(Slot& slot, const Strong& old) { slot.wait(old); }
  static void notify(Slot& slot) { slot.notify_all(); }
};
REFRACE_TARGET(StdAtomicWait, "std-atomic-wait");
