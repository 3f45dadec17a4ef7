// A stack with elimination: a push that keeps losing offers its item to a pop that has lost too.
// Fault: the push takes its offer back with a load and a store, between which a pop can accept it.

#include "../containers/common.hpp"

namespace faults {
namespace {

struct Node {
  Item item;
  Node* below = nullptr;
  Node* older = nullptr;
};

// Nodes are freed only with the stack, so none comes back. Every access is seq_cst.
class EliminationStack {
 public:
  ~EliminationStack() {
    for (Node* node = newest_; node != nullptr;) delete std::exchange(node, node->older);
  }

  void push(Item item) {
    Node* node = new Node{std::move(item)};
    node->older = newest_.exchange(node);
    for (int losses = 1;; ++losses) {
      Node* top = node->below = top_;
      if (top_.compare_exchange_strong(top, node)) return;
      if (losses >= kPushPatience && hand_over(node)) return;
    }
  }

  std::optional<Item> pop() {
    for (int losses = 1; Node* top = top_; ++losses) {
      if (top_.compare_exchange_strong(top, top->below)) return std::move(top->item);
      if (losses < kPopPatience) continue;
      if (Node* offered = offer_.exchange(nullptr)) return std::move(offered->item);
    }
    return std::nullopt;
  }

 private:
  static constexpr int kPushPatience = 2;
  static constexpr int kPopPatience = 1;

  bool hand_over(Node* node) {
    Node* expected = nullptr;
    if (!offer_.compare_exchange_strong(expected, node)) return false;
    if (!is_on("offer_withdrawn_in_two_steps")) {
      return !offer_.compare_exchange_strong(node, nullptr);
    }
    if (offer_ != node) return true;
    offer_ = nullptr;
    return false;
  }

  std::atomic<Node*> top_{nullptr};
  std::atomic<Node*> offer_{nullptr};
  std::atomic<Node*> newest_{nullptr};
};

struct Adapter {
  using Shared = EliminationStack;
  static void operations(refrace::Operations<Adapter>& op) {
    op("push", &Shared::push);
    op("pop", &Shared::pop);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "offer-withdrawn-in-two-steps");
