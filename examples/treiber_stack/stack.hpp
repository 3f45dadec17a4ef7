// Treiber's stack, whose nodes are freed under hazard pointers (Michael, 2004).
#pragma once

#include <array>
#include <atomic>
#include <optional>
#include <utility>
#include <vector>

// Each caller has a number of its own, below `Callers`.
template <class T, std::size_t Callers>
class TreiberStack {
 public:
  ~TreiberStack() {
    for (Node* node = top_; node != nullptr;) delete std::exchange(node, node->below);
    for (Caller& caller : callers_) {
      for (Node* node : caller.retired) delete node;
    }
  }

  void push(T value) {
    // Relaxed, both: nothing is read through `below`.
    Node* node = new Node{std::move(value), top_.load(std::memory_order_relaxed)};
    // Seq_cst: pairs with the loads in protect(), and publishes the node.
    while (!top_.compare_exchange_weak(node->below, node, std::memory_order_seq_cst,
                                       std::memory_order_relaxed)) {
    }
  }

  std::optional<T> pop(std::size_t number) {
    Caller& caller = callers_[number];
    Node* node = protect(caller);
    // Seq_cst: it comes before retire()'s look at the hazards, in the order that protect() is in.
    while (node != nullptr && !top_.compare_exchange_strong(node, node->below))
      node = protect(caller);
    // Release: pairs with the load in is_hazard(), so that our reads come before the node's delete.
    caller.hazard.store(nullptr, std::memory_order_release);
    if (node == nullptr) return std::nullopt;
    std::optional<T> value = std::move(node->value);
    retire(caller, node);
    return value;
  }

 private:
  struct Node {
    T value;
    Node* below;
  };
  struct Caller {
    std::atomic<Node*> hazard = nullptr;
    std::vector<Node*> retired;
  };

  // Seq_cst: either the second load sees that the node has gone, or its taker sees the hazard.
  Node* protect(Caller& caller) {
    for (;;) {
      Node* node = top_;
#ifdef WEAK_HAZARD
      caller.hazard.store(node, std::memory_order_release);
#else
      caller.hazard = node;
#endif
      if (top_ == node) return node;
    }
  }

  bool is_hazard(const Node* node) const {
    for (const Caller& caller : callers_) {
      if (caller.hazard == node) return true;
    }
    return false;
  }

  void retire(Caller& caller, Node* taken) {
    caller.retired.push_back(taken);
    std::erase_if(caller.retired,
                  [this](Node* node) { return !is_hazard(node) && (delete node, true); });
  }

  std::atomic<Node*> top_ = nullptr;
  std::array<Caller, Callers> callers_;
};
