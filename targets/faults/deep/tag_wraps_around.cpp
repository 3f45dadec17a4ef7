// Treiber's stack over a fixed array of nodes. Its top is an index beside a count of the changes.
// Fault: the count comes round after so few changes that it can while one call is held up.

#include <cstdint>

#include "../containers/common.hpp"

namespace faults {
namespace {

constexpr std::uint32_t kNodes = 4;
constexpr std::uint32_t kNarrowTag = 6;

struct Node {
  Item item;
  std::atomic<std::uint32_t> below{0};
};

// Nodes are numbered from 1. Every access is seq_cst.
class IndexList {
 public:
  void push(Node* nodes, std::uint32_t index) {
    std::uint64_t top = top_;
    do {
      nodes[index].below = index_of(top);
    } while (!top_.compare_exchange_strong(top, successor(top, index)));
  }

  std::uint32_t pop(const Node* nodes) {
    std::uint64_t top = top_;
    while (index_of(top) != 0 &&
           !top_.compare_exchange_strong(top, successor(top, nodes[index_of(top)].below))) {
    }
    return index_of(top);
  }

 private:
  static constexpr std::uint64_t kOneChange = 256;

  static std::uint32_t index_of(std::uint64_t top) { return top % kOneChange; }
  static std::uint64_t successor(std::uint64_t top, std::uint32_t index) {
    const std::uint64_t changes = top / kOneChange + 1;
    return (is_on("tag_wraps_around") ? changes % kNarrowTag : changes) * kOneChange + index;
  }

  std::atomic<std::uint64_t> top_{0};
};

class ArrayStack {
 public:
  ArrayStack() {
    for (std::uint32_t index = 1; index <= kNodes; ++index) spare_.push(nodes_, index);
  }

  bool push(Item item) {
    const std::uint32_t index = spare_.pop(nodes_);
    if (index == 0) return false;
    nodes_[index].item = std::move(item);
    used_.push(nodes_, index);
    return true;
  }

  std::optional<Item> pop() {
    const std::uint32_t index = used_.pop(nodes_);
    if (index == 0) return std::nullopt;
    Item item = std::move(nodes_[index].item);
    spare_.push(nodes_, index);
    return item;
  }

 private:
  Node nodes_[kNodes + 1];
  IndexList used_;
  IndexList spare_;
};

struct Adapter {
  using Shared = ArrayStack;
  static void operations(refrace::Operations<Adapter>& op) {
    // A node is in neither list while a call holds it.
    op("push", &Shared::push).may_fail();
    op("pop", &Shared::pop);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "tag-wraps-around");
