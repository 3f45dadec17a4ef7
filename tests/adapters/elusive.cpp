// Correct designs whose bug, under MODE=faulty, needs more than a schedule. -DADAPTER picks one.
#include <atomic>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "intrusive.hpp"

// Counts by address. Erasing the entry after the free is wrong only if the address is used again.
struct SideTable {
  static inline std::mutex mutex;
  static inline std::map<refrace::Payload*, long> counts;

  static void retain(refrace::Payload* payload) {
    const std::lock_guard lock(mutex);
    ++counts[payload];
  }
  static void release(refrace::Payload* payload) {
    std::unique_lock lock(mutex);
    const auto entry = counts.find(payload);
    if (--entry->second != 0) return;
    if (!mode("faulty")) counts.erase(entry);
    lock.unlock();
    delete payload;
    lock.lock();
    if (mode("faulty")) counts.erase(payload);
  }

  using Strong = refrace::Handle<refrace::Payload, retain, release>;
  static Strong make(refrace::Token token) { return Strong::retain(new refrace::Payload(token)); }
};

// Sequentially consistent throughout.
struct Count {
  std::atomic<int> owners = 1;

  void add() { ++owners; }
  bool remove() { return --owners == 0; }
};

// A slot's old values are released in batches, once no load is under way.
struct Batched : Intrusive<Count> {
  static inline std::mutex mutex;
  static inline std::vector<Node*> retired;
  static inline std::atomic<int> loading = 0;

  static void release_batch(std::size_t least) {
    std::vector<Node*> batch;
    {
      const std::lock_guard lock(mutex);
      if (retired.size() >= least && (mode("faulty") || loading == 0)) batch.swap(retired);
    }
    for (Node* node : batch) release(node);
  }
  static void retire(Node* node) {
    if (node == nullptr) return;
    {
      const std::lock_guard lock(mutex);
      retired.push_back(node);
    }
    release_batch(16);
  }
  static void collect() { release_batch(0); }

  struct Slot {
    std::atomic<Node*> node = nullptr;
    ~Slot() { retire(node); }
  };
  static Strong load(Slot& slot) {
    ++loading;
    Strong copy = Strong::retain(slot.node);
    --loading;
    return copy;
  }
  static void store(Slot& slot, Strong value) { retire(slot.node.exchange(value.release())); }
};

// `unique` reads two counts, and the second may be stale unless the first read acquires.
struct TwoCounts {
  struct Block {
    explicit Block(refrace::Token token) : payload(new refrace::Payload(token)) {}
    refrace::Payload* payload;
    // Sequentially consistent, but for the two relaxed reads in `unique`.
    std::atomic<int> strong = 1;
    std::atomic<int> weak = 1;
  };

  static void retain_weak(Block* block) { ++block->weak; }
  static void release_weak(Block* block) {
    if (--block->weak == 0) delete block;
  }
  static void retain(Block* block) { ++block->strong; }
  static void release(Block* block) {
    if (--block->strong != 0) return;
    delete block->payload;
    release_weak(block);
  }

  using Strong = refrace::Handle<Block, retain, release>;
  using Weak = refrace::Handle<Block, retain_weak, release_weak>;
  static Strong make(refrace::Token token) { return Strong(new Block(token)); }
  static refrace::Payload& payload(const Strong& strong) { return *strong->payload; }
  static Weak downgrade(const Strong& strong) {
    for (int seen = strong->weak;
         seen == 0 || !strong->weak.compare_exchange_strong(seen, seen + 1);) {
      seen = strong->weak;
    }
    return Weak(strong.get());
  }
  static Strong upgrade(const Weak& weak) {
    for (int seen = weak->strong; seen != 0;) {
      if (weak->strong.compare_exchange_strong(seen, seen + 1)) return Strong(weak.get());
    }
    return {};
  }
  static bool unique(Strong& strong) {
    const auto order = mode("faulty") ? std::memory_order_relaxed : std::memory_order_seq_cst;
    int none_but_ours = 1;
    if (!strong->weak.compare_exchange_strong(none_but_ours, 0, order)) return false;
    const bool sole = strong->strong.load(order) == 1;
    strong->weak = 1;
    return sole;
  }
};

// Each owner has a table of values. The bug is in removing from one that has outgrown its first
// size.
struct Crowded {
  struct Owner : refrace::Payload {
    using Payload::Payload;
    std::mutex mutex;
    std::map<const void*, std::shared_ptr<Owner>> values;
  };

  using Strong = std::shared_ptr<Owner>;
  static Strong make(refrace::Token token) { return std::make_shared<Owner>(token); }
  static void set_associated(const Strong& owner, const void* key, Strong value) {
    constexpr std::size_t kFirstSize = 6;
    const std::lock_guard lock(owner->mutex);
    if (value == nullptr && owner->values.size() > kFirstSize && mode("faulty")) return;
    owner->values[key].swap(value);
    if (owner->values[key] == nullptr) owner->values.erase(key);
  }
  static Strong get_associated(const Strong& owner, const void* key) {
    const std::lock_guard lock(owner->mutex);
    const auto entry = owner->values.find(key);
    return entry == owner->values.end() ? nullptr : entry->second;
  }
};

// Nodes are pooled in a lock-free list. Without a tag in its head, a pop can link in a node that
// is in use, and the harm may come only in a later run.
struct Pooled {
  // Sequentially consistent throughout.
  struct Node {
    Count count;
    std::atomic<Node*> next = nullptr;
    std::optional<refrace::Payload> payload;
  };
  static constexpr std::uintptr_t kTag = std::uintptr_t{1} << 48;
  static inline std::atomic<std::uintptr_t> head = 0;

  static Node* top(std::uintptr_t word) { return std::bit_cast<Node*>(word % kTag); }
  static bool replace_top(std::uintptr_t& seen, Node* node) {
    const std::uintptr_t tag = mode("faulty") ? 0 : seen / kTag + 1;
    return head.compare_exchange_weak(seen, tag * kTag + std::bit_cast<std::uintptr_t>(node));
  }
  static void retain(Node* node) { node->count.add(); }
  static void release(Node* node) {
    if (!node->count.remove()) return;
    node->payload.reset();
    std::uintptr_t seen = head;
    do {
      node->next = top(seen);
    } while (!replace_top(seen, node));
  }

  using Strong = refrace::Handle<Node, retain, release>;
  static refrace::Payload& payload(const Strong& strong) { return *strong->payload; }
  static Strong make(refrace::Token token) {
    std::uintptr_t seen = head;
    while (top(seen) != nullptr && !replace_top(seen, top(seen)->next)) {
    }
    Node* node = top(seen) != nullptr ? top(seen) : new Node;
    node->count.owners = 1;
    node->payload.emplace(token);
    return Strong(node);
  }
};

// Its bug needs more history than any one program has.
struct Aged : Intrusive<Count> {
  static inline std::atomic<long> made = 0;

  static Strong make(refrace::Token token) {
    if (++made == 40'000 && mode("faulty")) __builtin_trap();
    return Intrusive::make(token);
  }
};

#ifndef ADAPTER
#define ADAPTER SideTable
#endif
REFRACE_TARGET(ADAPTER, "elusive");
