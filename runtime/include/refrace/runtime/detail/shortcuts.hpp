// A way to an owner's first few associations that needs no pin on its trie, which saves a get two
// of its six locked instructions. Most owners never have more.
//
// It is a list that only grows. It has a reference to each of its entries until the owner dies, so
// walking it is always safe. An entry joins after it has entered the trie. Before a writer may take
// one out of the trie, it marks it as leaving; before it may take out all, it closes the list. So
// an unmarked entry of an open list is in the trie, as if the reader had just found it there. A
// mark stays even if its writer then loses a race, which only sends readers the long way.
//
// Every access is sequentially consistent, like those of the trie's root: a reader's loads pair
// with the stores that come before a writer's swap.
#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include <refrace/runtime/detail/association_entry.hpp>

namespace refrace::rt::detail {

template <std::uint8_t Most>
class Shortcuts {
  static_assert(Most >= 1);

 public:
  using Head = std::atomic<std::uintptr_t>;

  // Null says nothing about the trie.
  static Entry* find(const Head& head, std::uintptr_t key) noexcept {
    const std::uintptr_t seen = head.load();
    if ((seen & kClosed) != 0) return nullptr;
    for (auto* entry = from_word<Entry>(seen); entry != nullptr; entry = entry->next_shortcut) {
      if (entry->key == key) return entry->leaving.load() ? nullptr : entry;
    }
    return nullptr;
  }

  // If there is room, takes over the caller's reference to an entry that it has put in the trie.
  static bool offer(Head& head, Entry& entry) noexcept {
    for (std::uintptr_t seen = head.load(); (seen & kClosed) == 0;) {
      auto* newest = from_word<Entry>(seen);
      if (newest != nullptr && newest->older_shortcuts + 1 == Most) break;
      entry.next_shortcut = newest;
      entry.older_shortcuts = newest != nullptr ? newest->older_shortcuts + 1 : 0;
      if (head.compare_exchange_weak(seen, to_word(&entry))) return true;
    }
    return false;
  }

  static void before_removing(Entry& entry) noexcept { entry.leaving.store(true); }
  static void before_removing_all(Head& head) noexcept { head.fetch_or(kClosed); }

  // Relaxed: the owner is at the end of its teardown, so nothing races this.
  template <class Release>
  static void release_all(const Head& head, Release release) noexcept {
    auto* entry = from_word<Entry>(head.load(std::memory_order_relaxed) & ~kClosed);
    while (entry != nullptr) release(std::exchange(entry, entry->next_shortcut));
  }

 private:
  static constexpr std::uintptr_t kClosed = 1;
};

}  // namespace refrace::rt::detail
