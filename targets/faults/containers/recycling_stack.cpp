// Treiber's stack. Its nodes wait for reuse on a second one, and are freed only at the end.
#include <cstdint>
#include <mutex>

#include "common.hpp"

namespace faults {
namespace {

struct Node {
  Item item;
  std::atomic<Node*> below{nullptr};
};

// Its top is an address, under 16 bits that count the changes.
class NodeList {
 public:
  ~NodeList() {
    while (Node* node = pop()) delete node;
  }

  void push(Node* node) {
    // Release: pairs with the acquires in pop(), and publishes the node.
    const auto order = is_on("stack_push_relaxed") ? kRelaxed : kRelease;
    // Relaxed: nothing is read through `top`, and the exchange publishes `below`.
    std::uintptr_t top = top_.load(kRelaxed);
    do {
      node->below.store(node_of(top), kRelaxed);
    } while (!top_.compare_exchange_weak(top, successor(top, node), order, kRelaxed));
  }

  Node* pop() {
    // Acquire, here and below: pairs with the release in push().
    std::uintptr_t top = top_.load(kAcquire);
    while (Node* node = node_of(top)) {
      // Relaxed: if the node has moved since, the exchange fails.
      Node* below = node->below.load(kRelaxed);
      // Release: pairs with the next pop(), so that the load above precedes the node's reuse.
      if (top_.compare_exchange_weak(top, successor(top, below), kAcqRel, kAcquire)) return node;
    }
    return nullptr;
  }

 private:
  static constexpr std::uintptr_t kOneChange = std::uintptr_t{1} << 48;

  static Node* node_of(std::uintptr_t top) { return reinterpret_cast<Node*>(top % kOneChange); }
  static std::uintptr_t successor(std::uintptr_t top, Node* node) {
    // Fault: the count is carried over, so a node that has left and come back looks unmoved.
    const std::uintptr_t changes = top / kOneChange + (is_on("stack_tag_stands_still") ? 0 : 1);
    return changes * kOneChange + reinterpret_cast<std::uintptr_t>(node);
  }

  std::atomic<std::uintptr_t> top_{0};
};

class RecyclingStack {
 public:
  void push(Item item) {
    Node* node = spare_.pop();
    if (node == nullptr) node = allocate();
    node->item = std::move(item);
    used_.push(node);
  }

  std::optional<Item> pop() {
    Node* node = used_.pop();
    if (node == nullptr) return std::nullopt;
    Item item = std::move(node->item);
    spare_.push(node);
    return item;
  }

 private:
  Node* allocate() {
    // Fault: the slow path takes a lock, so a thread that is suspended there stops the others.
    std::unique_lock lock(growing_, std::defer_lock);
    if (is_on("stack_grows_under_lock")) lock.lock();
    // Relaxed: a statistic, which orders nothing.
    allocated_.fetch_add(1, kRelaxed);
    return new Node;
  }

  NodeList used_;
  NodeList spare_;
  std::mutex growing_;
  std::atomic<int> allocated_{0};
};

struct Adapter {
  using Shared = RecyclingStack;
  static void operations(refrace::Operations<Adapter>& op) {
    op("push", &Shared::push).lock_free();
    op("pop", &Shared::pop).lock_free();
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "recycling-stack");
