// One association, as both variants keep it.
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/association_policy.hpp>
#include <refrace/runtime/detail/pinned_cell.hpp>
#include <refrace/runtime/object.hpp>

namespace refrace::rt::detail {

// Whether a get retains what the entry holds strongly.
inline bool is_atomic(Policy policy) noexcept {
  return policy == Policy::Retain || policy == Policy::Copy;
}

// A value with the count that its policy calls for. A zero word is no value.
struct Held {
  Policy policy = Policy::Assign;
  std::uintptr_t word = 0;

  bool is_strong() const noexcept { return policy != Policy::Assign && policy != Policy::Weak; }
};

// What entries have in common with the trie's branches, which share them between versions.
struct TrieNode {
  static constexpr std::uint32_t kLeaf = UINT32_MAX;

  std::uintptr_t key;           // for a branch, any key with the prefix of those below it
  std::uint32_t shift = kLeaf;  // for a branch, the lowest key bit that picks the child
  std::atomic<std::uint32_t> references{1};

  // True for the last reference. Acquire and release: pairs with itself, so that every use of the
  // node comes before its deletion.
  bool drop_reference() noexcept { return references.fetch_sub(1, std::memory_order_acq_rel) == 1; }
};

struct Entry : TrieNode {
  Entry(std::uintptr_t entry_key, Held held)
      : TrieNode{entry_key}, policy(held.policy), value(held.word) {}

  Policy policy;
  std::atomic<bool> leaving{false};  // this and the next two are for shortcuts.hpp
  std::uint8_t older_shortcuts = 0;
  Entry* next_shortcut = nullptr;
  CellWord value;  // zero once the entry has left its table and its value has been taken

  // For the thread that detached the entry. Detached entries are teardown's work list, which
  // therefore needs neither recursion nor memory.
  Entry* next = nullptr;
  Object* then_resume = nullptr;  // a dying owner, on the last of its entries
};

}  // namespace refrace::rt::detail
