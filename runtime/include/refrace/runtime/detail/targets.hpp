// What the word in a cell can stand for, and how each kind is counted (see pinned_cell.hpp).
#pragma once

#include <cstdint>

#include <refrace/runtime/detail/counting.hpp>
#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/sync.hpp>
#include <refrace/runtime/object.hpp>

namespace refrace::rt {

// Releasing an object disposes of its associations, which release objects: the one cycle here.
template <class C>
class Objects;

namespace detail {

// An object that was asked for under a lock or a pin, to be claimed once that is given up.
struct Loaded {
  Object* object = nullptr;
  Outcome outcome = Outcome::Done;

  Object* claim() const { return checked(outcome) == Outcome::Done ? object : nullptr; }
};

template <class C>
struct StrongTarget {
  static bool counted(std::uintptr_t word) noexcept { return has_header(from_word(word)); }
  static Outcome retain(std::uintptr_t word) {
    return counted(word) ? Counting<C>::retain(from_word(word)) : Outcome::Done;
  }
  static void add(std::uintptr_t word, std::uintptr_t n) noexcept {
    Counting<C>::add_strong(from_word(word), n);
  }
  static void release(std::uintptr_t word) { Objects<C>::release(from_word(word)); }
};

// Nil, a tagged pointer, an immortal's address with bit 1 set, or a side table's address.
template <class C>
struct WeakTarget {
  static constexpr std::uintptr_t kImmortalTag = 2;

  static bool counted(std::uintptr_t word) noexcept { return word != 0 && word % 4 == 0; }
  static SideTable& table(std::uintptr_t word) noexcept { return *from_word<SideTable>(word); }

  // A word that names `x` and holds a weak count; nil unless `x` is LIVE.
  static std::uintptr_t make(Object* x) {
    if (!has_header(x)) return to_word(x);
    if (!Counting<C>::is_mortal(x)) return to_word(x) | kImmortalTag;
    const std::uintptr_t word = to_word(Counting<C>::ensure_side_table(x, State::Live));
    checked(retain(word));
    return word;
  }

  static Outcome retain(std::uintptr_t word) noexcept {
    return counted(word) ? Counting<C>::retain_weak(table(word)) : Outcome::Done;
  }
  static void add(std::uintptr_t word, std::uintptr_t n) noexcept {
    Counting<C>::add_weak(table(word), n);
  }
  static void release(std::uintptr_t word) noexcept {
    if (counted(word)) Counting<C>::release_weak(table(word));
  }

  static Loaded upgrade(std::uintptr_t word) noexcept {
    if (!counted(word)) {
      return {from_word(is_tagged(from_word(word)) ? word : word & ~kImmortalTag)};
    }
    const Outcome outcome = Counting<C>::try_retain(table(word));
    if (outcome == Outcome::Done) return {table(word).object};
    // Acquires the release that killed the object, so that a caller who now looks at the variable
    // again sees any store that came before that death.
    Counting<C>::read(table(word));
    return {nullptr, outcome};
  }

  static Loaded load(CellWord& cell) noexcept {
    for (;;) {
      const typename Cell<C, WeakTarget>::Reader reader(cell);
      const Loaded loaded = upgrade(reader.value());
      // The target may have died only after the variable moved on to a live one.
      if (loaded.outcome != Outcome::NotLive || reader.still_current()) return loaded;
    }
  }
};

// Bits that mean nothing to the runtime.
struct UncountedTarget {
  static bool counted(std::uintptr_t /*word*/) noexcept { return false; }
  static void add(std::uintptr_t /*word*/, std::uintptr_t /*n*/) noexcept {}
  static void release(std::uintptr_t /*word*/) noexcept {}
};

}  // namespace detail
}  // namespace refrace::rt
