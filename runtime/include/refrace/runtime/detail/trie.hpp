// A persistent map from addresses to entries: a big-endian Patricia trie (Okasaki and Gill, "Fast
// Mergeable Integer Maps") with 2^Bits children to a branch.
//
// A change copies one path and shares the rest, so a published version never changes. A branch has
// at least two children, so the trie shrinks as keys go. Each level consumes Bits bits of the key,
// which bounds the recursion here at 64 / Bits + 1 calls.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <utility>

#include <refrace/runtime/detail/association_entry.hpp>

namespace refrace::rt::detail {

template <unsigned Bits>
class Trie {
  static_assert(Bits >= 1 && Bits <= 6);

 public:
  // Owns one reference to a node, or nothing.
  class Ref {
   public:
    explicit Ref(TrieNode* node = nullptr) noexcept : node_(node) {}
    Ref(Ref&& other) noexcept : node_(other.detach()) {}
    Ref& operator=(Ref&& other) noexcept {
      std::swap(node_, other.node_);
      return *this;
    }
    ~Ref() { release(to_word(node_)); }

    TrieNode* get() const noexcept { return node_; }
    TrieNode* detach() noexcept { return std::exchange(node_, nullptr); }

   private:
    TrieNode* node_;
  };

  // These three make a root the Target of a cell.
  static bool counted(std::uintptr_t word) noexcept { return word != 0; }
  static void add(std::uintptr_t word, std::uintptr_t n) noexcept {
    // Relaxed: the caller reached the node through a reference that it still holds.
    from_word<TrieNode>(word)->references.fetch_add(static_cast<std::uint32_t>(n),
                                                    std::memory_order_relaxed);
  }
  static void release(std::uintptr_t word) noexcept {
    auto* node = from_word<TrieNode>(word);
    if (node == nullptr || !node->drop_reference()) return;
    if (Branch* branch = as_branch(node)) {
      for (TrieNode* child : branch->children) release(to_word(child));
      delete branch;
    } else {
      delete static_cast<Entry*>(node);
    }
  }

  static Entry* find(TrieNode* node, std::uintptr_t key) noexcept {
    while (Branch* branch = as_branch(node)) node = branch->child(key);
    return node != nullptr && node->key == key ? static_cast<Entry*>(node) : nullptr;
  }

  // A version in which `entry` is added, or replaces the one with its key.
  static Ref with(TrieNode* node, TrieNode* entry) {
    const std::uintptr_t key = entry->key;
    if (node == nullptr) return share(entry);
    Branch* branch = as_branch(node);
    if (branch != nullptr && branch->covers(key)) {
      return copy_with(*branch, key, with(branch->child(key), entry));
    }
    if (branch == nullptr && node->key == key) return share(entry);
    const auto highest_difference = static_cast<unsigned>(std::bit_width(node->key ^ key) - 1);
    auto* fork = new Branch{{key, highest_difference / Bits * Bits}};
    fork->child(node->key) = share(node).detach();
    fork->child(key) = share(entry).detach();
    return Ref(fork);
  }

  // A version that lacks `key`, which must be present.
  static Ref without(TrieNode* node, std::uintptr_t key) {
    Branch* branch = as_branch(node);
    if (branch == nullptr) return Ref();
    Ref rest = without(branch->child(key), key);
    if (rest.get() == nullptr) {
      if (TrieNode* sibling = only_sibling(*branch, key)) return share(sibling);
    }
    return copy_with(*branch, key, std::move(rest));
  }

  // Puts every entry in front of `list`, each with a reference for the caller.
  static Entry* list_entries(TrieNode* node, Entry* list) noexcept {
    if (node == nullptr) return list;
    if (Branch* branch = as_branch(node)) {
      for (TrieNode* child : branch->children) list = list_entries(child, list);
      return list;
    }
    auto* entry = static_cast<Entry*>(share(node).detach());
    entry->next = list;
    return entry;
  }

 private:
  static constexpr unsigned kFanOut = 1U << Bits;

  struct Branch : TrieNode {
    TrieNode* children[kFanOut] = {};

    TrieNode*& child(std::uintptr_t of) noexcept { return children[(of >> shift) % kFanOut]; }
    bool covers(std::uintptr_t other) const noexcept { return (other ^ key) >> shift < kFanOut; }
  };

  static Branch* as_branch(TrieNode* node) noexcept {
    return node != nullptr && node->shift != TrieNode::kLeaf ? static_cast<Branch*>(node) : nullptr;
  }

  static Ref share(TrieNode* node) noexcept {
    if (node != nullptr) add(to_word(node), 1);
    return Ref(node);
  }

  static Ref copy_with(Branch& branch, std::uintptr_t key, Ref child) {
    auto* copy = new Branch{{branch.key, branch.shift}};
    for (unsigned i = 0; i < kFanOut; ++i) {
      const bool replaced = &branch.children[i] == &branch.child(key);
      copy->children[i] = replaced ? child.detach() : share(branch.children[i]).detach();
    }
    return Ref(copy);
  }

  static TrieNode* only_sibling(Branch& branch, std::uintptr_t key) noexcept {
    TrieNode* sibling = nullptr;
    for (TrieNode* child : branch.children) {
      if (child == nullptr || child == branch.child(key)) continue;
      if (sibling != nullptr) return nullptr;
      sibling = child;
    }
    return sibling;
  }
};

}  // namespace refrace::rt::detail
