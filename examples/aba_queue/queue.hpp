// Michael and Scott's lock-free queue, over a few nodes that are reused. It has an ABA bug, which
// -DFIXED mends. See docs/containers.md.
//
// Every access is seq_cst, so each load pairs with the write that it reads.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

class Queue {
 public:
  Queue() { nodes_[kFirst].in_use = true; }

  // False if no node is free.
  bool push(int value) {
    const Link fresh = claim_node();
    if (fresh == kNone) return false;
    node(fresh).value = value;
    node(fresh).next = relinked(node(fresh).next, kNone);
    while (true) {
      const Link tail = tail_;
      const Link next = node(tail).next;
      if (tail != tail_) continue;
      if (index(next) != kNone) {
        swing(tail_, tail, next);
      } else if (swing(node(tail).next, next, fresh)) {
        swing(tail_, tail, fresh);
        return true;
      }
    }
  }

  std::optional<int> pop() {
    while (true) {
      const Link head = head_;
      const Link tail = tail_;
      const Link next = node(head).next;
      if (head != head_) continue;
      if (index(next) == kNone) return std::nullopt;
      if (index(head) == index(tail)) {
        swing(tail_, tail, next);
        continue;
      }
      const int value = node(next).value;
      if (swing(head_, head, next)) {
        node(head).in_use = false;
        return value;
      }
    }
  }

 private:
  // A node's index, in the lowest byte.
  using Link = std::uint64_t;
  static constexpr Link kNone = 0;
  static constexpr Link kFirst = 1;
  static constexpr Link kLast = 8;

  struct Node {
    std::atomic<int> value{0};
    std::atomic<Link> next{kNone};
    std::atomic<bool> in_use{false};
  };

  static Link index(Link link) { return link % 256; }
  Node& node(Link link) { return nodes_[index(link)]; }

  // What replaces `old`, to point at the node of `to`.
  static Link relinked([[maybe_unused]] Link old, Link to) {
#ifdef FIXED
    return (old / 256 + 1) * 256 + index(to);  // the upper bytes count the changes
#else
    return index(to);
#endif
  }

  static bool swing(std::atomic<Link>& link, Link old, Link to) {
    return link.compare_exchange_strong(old, relinked(old, to));
  }

  Link claim_node() {
    for (Link link = kFirst; link <= kLast; ++link) {
      if (!node(link).in_use.exchange(true)) return link;
    }
    return kNone;
  }

  Node nodes_[kLast + 1];
  std::atomic<Link> head_{kFirst};  // the node before the oldest value
  std::atomic<Link> tail_{kFirst};
};
