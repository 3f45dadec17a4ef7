// Michael and Scott's queue, whose nodes are freed under hazard pointers.
//
// Every access is seq_cst. A thread stores a hazard and then loads the node's source; is_hazard()
// loads the hazards after that source has changed. So one of the two sees the other.
#include "common.hpp"

namespace faults {
namespace {

struct Node {
  Item item;
  std::atomic<Node*> next{nullptr};
};

// One thread's. It lasts as long as the queue.
struct Record {
  std::atomic<Node*> hazards[2] = {};
  std::vector<Node*> orphans;  // retired, and still protected when the thread left
  Record* older = nullptr;
};

struct HazardQueue {
  ~HazardQueue() {
    for (Node* node = head; node != nullptr;) delete std::exchange(node, node->next);
    for (Record* record = records; record != nullptr;) {
      for (Node* node : record->orphans) delete node;
      delete std::exchange(record, record->older);
    }
  }

  bool is_hazard(const Node* node) const {
    for (const Record* record = records; record != nullptr; record = record->older) {
      if (record->hazards[0] == node || record->hazards[1] == node) return true;
    }
    return false;
  }

  std::atomic<Node*> head{new Node};  // the node before the oldest item
  std::atomic<Node*> tail{head.load()};
  std::atomic<Record*> records{nullptr};
};

// One thread's access to the queue.
class Session {
 public:
  explicit Session(HazardQueue& queue) : queue_(queue) {
    while (!queue.records.compare_exchange_weak(record_->older, record_)) continue;
  }
  ~Session() {
    // Fault: the nodes that could not be freed yet go to nobody.
    if (!is_on("queue_forgets_retired")) record_->orphans = std::move(retired_);
  }

  void push(Item item) {
    Node* node = new Node{std::move(item)};
    for (bool linked = false; !linked;) {
      Node* last = protect(queue_.tail);
      Node* next = nullptr;
      linked = last->next.compare_exchange_strong(next, node);
      queue_.tail.compare_exchange_strong(last, linked ? node : next);
    }
    clear_hazards();
  }

  std::optional<Item> pop() {
    while (true) {
      Node* first = protect(queue_.head);
      Node* next = first->next;
      record_->hazards[1] = next;
      // Fault: `next` may have been freed before its hazard was stored.
      if (!is_on("queue_hazard_unconfirmed") && queue_.head != first) continue;
      if (next == nullptr) {
        clear_hazards();
        return std::nullopt;
      }
      if (Node* last = queue_.tail; last == first) queue_.tail.compare_exchange_strong(last, next);
      Item item = next->item;
      if (queue_.head.compare_exchange_strong(first, next)) {
        clear_hazards();
        retire(first);
        return item;
      }
    }
  }

 private:
  Node* protect(const std::atomic<Node*>& source) {
    while (true) {
      Node* node = source;
      record_->hazards[0] = node;
      if (source == node) return node;
    }
  }

  void clear_hazards() {
    for (auto& hazard : record_->hazards) hazard = nullptr;
  }

  void retire(Node* unlinked) {
    retired_.push_back(unlinked);
    for (Node* node : std::exchange(retired_, {})) {
      if (queue_.is_hazard(node)) {
        retired_.push_back(node);
      } else {
        delete node;
      }
    }
  }

  HazardQueue& queue_;
  Record* record_ = new Record;
  std::vector<Node*> retired_;
};

struct Adapter {
  using Shared = HazardQueue;
  using Local = Session;
  static void operations(refrace::Operations<Adapter>& op) {
    op("push", [](Shared&, Local& mine, Item item) { mine.push(std::move(item)); }).lock_free();
    op("pop", [](Shared&, Local& mine) { return mine.pop(); }).lock_free();
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "hazard-queue");
