// A lock-free cell: one word that owns a count on its target, and that readers and writers share.
//
// The difficulty is the gap between reading the pointer and counting it, in which a writer could
// free the target. A reader therefore *pins* the target, by adding to the 16 spare bits above the
// pointer in the very step that reads it. This is a split reference count (Williams, C++
// Concurrency in Action, chapter 7), with one rule added:
//
//   A writer turns every pin into a real count BEFORE it takes the target out.
//
// So each reader holds one token, which is either a pin in the cell or a count on the target. To
// finish, it takes a pin off the cell if the cell has its target and any pin; otherwise its token
// has become a count, and it releases that.
//
// - There is no ABA problem. A token keeps its target's address from being reused. If the same
//   target is stored again, a reader may take off a newer reader's pin, and the newer one then
//   releases the older one's count. Tokens are interchangeable and their sum is right.
// - A target that has been taken out shows all its readers in its own count, so none can appear
//   after the writer has found it unique.
// - Nothing outlasts an operation: at rest there are no pins and counts are exact. There is no
//   per-thread or global state, so unrelated cells share no cache line.
// - A compare-and-swap fails only because another thread pinned, unpinned or wrote, and writers
//   stay pinned while they retry, so some operation always finishes.
//
// Every access is sequentially consistent, as slots promise. The protocol itself needs three pairs:
// a write publishes its target to the next pin; an unpin publishes the reader's retain to the next
// write; a write publishes the counts it added to the readers that find their pins gone.
//
// A Target supplies counted(word), which may look only at the low bits and at whether the word is
// zero; add(word, n), which cannot fail; and release(word). Words that are not counted keep all
// their 64 bits and are never pinned.
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/detail/outcome.hpp>

namespace refrace::rt::detail {

using CellWord = std::atomic<std::uintptr_t>;

template <class Target>
class PinnedCell {
 public:
  // Keeps the cell's target alive, though not in the cell, while it exists.
  class Reader {
   public:
    explicit Reader(CellWord& cell) noexcept : cell_(cell), seen_(cell.load()) {
      while (Target::counted(seen_)) [[likely]] {
        if (!try_pin(cell_, seen_)) [[unlikely]]
          continue;
        value_ = seen_ % kOnePin;
        return;
      }
      value_ = seen_;
    }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() noexcept(false) {
      if (Target::counted(value_) && !cell_.compare_exchange_weak(seen_, seen_ - kOnePin))
          [[unlikely]]
        give_up_token(cell_, seen_, value_);
    }

    std::uintptr_t value() const noexcept { return value_; }
    bool still_current() const noexcept { return peek(cell_) == value(); }

   private:
    CellWord& cell_;
    std::uintptr_t seen_;
    std::uintptr_t value_;
  };

  // The value, with nothing to keep its target alive.
  static std::uintptr_t peek(CellWord& cell) noexcept { return value_of(cell.load()); }

  // If accept(value), stores `desired` and hands the cell's count on that value to the caller.
  // A writer that loses a race may be left with the last count on a former target; what releasing
  // that throws goes to `error`.
  template <class Accept>
  static bool replace_if(CellWord& cell, Accept accept, std::uintptr_t desired, std::uintptr_t& old,
                         FirstError& error) noexcept {
    std::uintptr_t seen = cell.load();
    while (accept(old = value_of(seen))) {
      if (seen == old) [[likely]] {
        if (cell.compare_exchange_weak(seen, desired)) return true;
      } else if (try_pin(cell, seen)) {  // adding counts touches the target, so it takes a pin
        if (replace_pinned(cell, seen, desired, error)) return true;
        seen = cell.load();
      }
    }
    return false;
  }

 private:
  static constexpr std::uintptr_t kOnePin = std::uintptr_t{1} << 48;
  static constexpr std::uintptr_t kMaxPins = UINTPTR_MAX / kOnePin;

  static std::uintptr_t value_of(std::uintptr_t word) noexcept {
    return Target::counted(word) ? word % kOnePin : word;
  }
  static bool has_pin_on(std::uintptr_t word, std::uintptr_t target) noexcept {
    return word % kOnePin == target && word >= kOnePin;
  }

  // Either way `seen` ends as the cell's latest known word.
  static bool try_pin(CellWord& cell, std::uintptr_t& seen) noexcept {
    if (seen / kOnePin == kMaxPins) [[unlikely]] {
      seen = cell.load();
      return false;
    }
    if (!cell.compare_exchange_weak(seen, seen + kOnePin)) return false;
    seen += kOnePin;
    return true;
  }

  [[gnu::noinline]] static void give_up_token(CellWord& cell, std::uintptr_t seen,
                                              std::uintptr_t target) {
    while (has_pin_on(seen, target)) {
      if (cell.compare_exchange_weak(seen, seen - kOnePin)) return;
    }
    Target::release(target);
  }

  // Spends the caller's token, whether or not it succeeds.
  [[gnu::noinline]] static bool replace_pinned(CellWord& cell, std::uintptr_t seen,
                                               std::uintptr_t desired, FirstError& error) noexcept {
    const std::uintptr_t target = value_of(seen);
    std::uintptr_t added = 0;
    while (has_pin_on(seen, target)) {
      const std::uintptr_t others = seen / kOnePin - 1;
      if (others > added) {
        Target::add(target, others - added);
        added = others;
      }
      if (cell.compare_exchange_weak(seen, desired)) {
        give_back(target, added - others, error);
        return true;
      }
    }
    give_back(target, added + 1, error);  // another writer turned our own pin into a count
    return false;
  }

  static void give_back(std::uintptr_t target, std::uintptr_t counts, FirstError& error) noexcept {
    for (; counts > 0; --counts) error.attempt([target] { Target::release(target); });
  }
};

}  // namespace refrace::rt::detail
