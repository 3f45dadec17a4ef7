// Where associations are kept. Each function is the one atomic step of an operation; acquiring the
// new value and disposing of the old one happen outside.
//
// The spinlock variant keeps everything in one locked table. So does the lock-free variant for
// immortal owners, which have no side table.
//
// A mortal owner in the lock-free variant has a persistent trie, whose root is a cell in its side
// table. Adding a key, removing one or changing its policy swaps the root. Each entry's value is a
// cell too, for two reasons. Setting a key again under the same policy just swaps that cell. And
// whoever unlinks an entry empties it at once, so a slow reader of an old version keeps nodes
// alive, but no value that it is not reading.
//
// An operation that uses an entry between its unlinking and its emptying found it in an old
// version, so it was under way when the root was swapped, and takes effect just before that.
#pragma once

#include <cstdint>

#include <refrace/runtime/detail/association_entry.hpp>
#include <refrace/runtime/detail/association_table.hpp>
#include <refrace/runtime/detail/counting.hpp>
#include <refrace/runtime/detail/shortcuts.hpp>
#include <refrace/runtime/detail/slot_steps.hpp>
#include <refrace/runtime/detail/targets.hpp>
#include <refrace/runtime/detail/trie.hpp>

namespace refrace::rt::detail {

struct Fetched {
  Loaded value;
  bool retained = false;
};

template <class C>
class AssociationStore {
 public:
  // The usual case of fetch(), which is a slot's load, and small enough to inline: a retained
  // value, found by a shortcut. Nil leaves the answer to fetch().
  [[gnu::always_inline]] static Object* fetch_quickly(Object* owner, std::uintptr_t key,
                                                      bool always) {
    if constexpr (C::kLockFree) {
      if (is_tagged(owner) || isa_of(owner)->layout == Layout::Bare) return nullptr;
      const SideTable* table = Counting<C>::side_table(owner);
      Entry* entry = table != nullptr ? Firsts::find(table->shortcuts, key) : nullptr;
      if (entry != nullptr && (always ? Held{entry->policy}.is_strong() : is_atomic(entry->policy)))
          [[likely]] {
        return from_word(SlotSteps<C, StrongTarget<C>>::load(entry->value));
      }
    }
    return nullptr;
  }

  // Retains the value if its policy says so, or if `always`.
  static Fetched fetch(Object* owner, std::uintptr_t key, bool always) {
    if constexpr (C::kLockFree) {
      if (Counting<C>::is_mortal(owner)) return fetch_from_trie(owner, key, always);
    }
    if (Counting<C>::is_mortal(owner) && !Counting<C>::has_associations(owner)) return {};
    return table_.read(owner, key, [always](Held held) { return fetch_held(held, always); });
  }

  // Takes over `fresh` and returns what it displaced. Changes nothing if it throws.
  static Held swap(Object* owner, std::uintptr_t key, Held fresh, FirstError& error) {
    if (Counting<C>::is_mortal(owner)) {
      if constexpr (C::kLockFree) {
        SideTable* table = fresh.word != 0 ? Counting<C>::ensure_side_table(owner, State::Dying)
                                           : Counting<C>::side_table(owner);
        // Only a destroyed owner refuses a table. Handing the value back disposes of it.
        return table != nullptr ? swap_in_trie(*table, key, fresh, error) : fresh;
      } else if (fresh.word != 0) {
        Counting<C>::set_has_associations(owner);
      }
    }
    return table_.swap(owner, key, fresh);
  }

  // The caller must take() the value of each entry in the list, and then discard() the entry.
  static Entry* detach_all(Object* owner, FirstError& error) noexcept {
    if (Counting<C>::is_mortal(owner)) {
      if constexpr (C::kLockFree) {
        SideTable* table = Counting<C>::side_table(owner);
        if (table == nullptr || Root::peek(table->associations) == 0) return nullptr;
        Firsts::before_removing_all(table->shortcuts);
        std::uintptr_t root = 0;
        if (!Root::replace_if(table->associations, nonzero, 0, root, error)) return nullptr;
        const Ref detached(from_word<TrieNode>(root));
        return Tree::list_entries(detached.get(), nullptr);
      } else if (!Counting<C>::has_associations(owner)) {
        return nullptr;
      }
    }
    return table_.detach_all(owner);
  }

  // Empties an unlinked entry. A second call yields a zero word.
  static Held take(Entry& entry, FirstError& error) noexcept {
    Held old{entry.policy};
    if constexpr (C::kLockFree) {
      replace_unless_empty(entry, 0, old.word, error);
    } else {
      // Relaxed: an entry that has left the locked table belongs to one thread.
      old.word = entry.value.load(std::memory_order_relaxed);
      entry.value.store(0, std::memory_order_relaxed);
    }
    return old;
  }

  static void discard(Entry* entry) noexcept { Tree::release(to_word(entry)); }

  // Once, when a dying owner has no entry left.
  static void forget_owner(Object* owner) noexcept {
    if constexpr (C::kLockFree) {
      if (SideTable* table = Counting<C>::side_table(owner))
        Firsts::release_all(table->shortcuts, discard);
    }
  }

 private:
  using Firsts = Shortcuts<C::kAssociationShortcuts>;
  using Tree = Trie<C::kTrieBits>;
  using Ref = typename Tree::Ref;
  using Root = PinnedCell<Tree>;

  static constexpr auto nonzero = [](std::uintptr_t word) { return word != 0; };

  // The caller keeps the value from being disposed of.
  static Fetched fetch_held(Held held, bool always) {
    if (held.policy == Policy::Weak) return {WeakTarget<C>::upgrade(held.word), true};
    const bool retain = always || is_atomic(held.policy);
    const Outcome outcome = retain ? StrongTarget<C>::retain(held.word) : Outcome::Done;
    return {{from_word(held.word), outcome}, retain};
  }

  static Fetched fetch_entry(Entry& entry, bool always) {
    if (entry.policy == Policy::Weak) return {WeakTarget<C>::load(entry.value), true};
    if (entry.policy == Policy::Assign) {
      return fetch_held({entry.policy, PinnedCell<UncountedTarget>::peek(entry.value)}, always);
    }
    const typename PinnedCell<StrongTarget<C>>::Reader reader(entry.value);
    return fetch_held({entry.policy, reader.value()}, always);
  }

  static Fetched fetch_from_trie(Object* owner, std::uintptr_t key, bool always) {
    SideTable* table = Counting<C>::side_table(owner);
    if (table == nullptr) return {};
    if (Entry* entry = Firsts::find(table->shortcuts, key)) {
      const Fetched fetched = fetch_entry(*entry, always);
      if (fetched.value.object != nullptr) [[likely]]
        return fetched;
    }
    return search_trie(*table, key, always);
  }

  static Fetched search_trie(SideTable& table, std::uintptr_t key, bool always) {
    for (;;) {
      const typename Root::Reader version(table.associations);
      Entry* entry = Tree::find(from_word<TrieNode>(version.value()), key);
      if (entry == nullptr) return {};
      const Fetched fetched = fetch_entry(*entry, always);
      // An emptied entry or a dead weak value says nothing about a newer version.
      if (fetched.value.object != nullptr || version.still_current()) return fetched;
    }
  }

  static bool replace_unless_empty(Entry& entry, std::uintptr_t desired, std::uintptr_t& old,
                                   FirstError& error) noexcept {
    switch (entry.policy) {
      case Policy::Assign:
        return PinnedCell<UncountedTarget>::replace_if(entry.value, nonzero, desired, old, error);
      case Policy::Weak:
        return PinnedCell<WeakTarget<C>>::replace_if(entry.value, nonzero, desired, old, error);
      default:
        return PinnedCell<StrongTarget<C>>::replace_if(entry.value, nonzero, desired, old, error);
    }
  }

  static Held swap_in_trie(SideTable& table, std::uintptr_t key, Held fresh, FirstError& error) {
    CellWord& root = table.associations;
    Ref added;  // made at most once, and unseen by others until the root is swapped
    for (;;) {
      const typename Root::Reader version(root);
      auto* tree = from_word<TrieNode>(version.value());
      Entry* found = Tree::find(tree, key);
      std::uintptr_t old = 0;
      if (fresh.word == 0) {
        if (found == nullptr) return {};
      } else if (found != nullptr && found->policy == fresh.policy) {
        if (replace_unless_empty(*found, fresh.word, old, error)) return {fresh.policy, old};
        continue;  // emptied, so there is a newer version
      } else if (added.get() == nullptr) {
        added = Ref(new Entry(key, fresh));
      }
      Ref next = fresh.word != 0 ? Tree::with(tree, added.get()) : Tree::without(tree, key);
      // The pin keeps this address from being reused, so an equal root has equal contents.
      const auto unchanged = [tree](std::uintptr_t word) { return word == to_word(tree); };
      if (found != nullptr) Firsts::before_removing(*found);
      if (Root::replace_if(root, unchanged, to_word(next.get()), old, error)) {
        next.detach();
        if (fresh.word != 0 && Firsts::offer(table.shortcuts, *static_cast<Entry*>(added.get()))) {
          added.detach();
        }
        const Ref replaced(tree);
        return found != nullptr ? take(*found, error) : Held{};
      }
    }
  }

  REFRACE_PROCESS_WIDE static constinit inline AssociationTable table_;
};

}  // namespace refrace::rt::detail
