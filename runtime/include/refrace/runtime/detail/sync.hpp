// How the two variants guard shared words. Besides this, they differ only in where associations are
// kept (association_store.hpp) and in Arc's counts (shared_counts.hpp).
//
//   update(word, order, change)   applies change(bits) as one step, and returns its Outcome.
//                                 Past Outcome::Last, nothing has changed
//   read(word)                    acquires
//   Cell<Target>                  a word that owns a count; see pinned_cell.hpp for the interface
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/pinned_cell.hpp>
#include <refrace/runtime/detail/spin_lock.hpp>
#include <refrace/runtime/detail/visibility.hpp>

namespace refrace::rt::detail {

template <class C, bool = C::kLockFree>
struct Sync {
  template <class Target>
  using Cell = PinnedCell<Target>;

  template <class Change>
  static Outcome update(std::atomic<std::uint64_t>& word, std::memory_order order, Change change) {
    // Relaxed, here and on failure: only a guess for the compare-and-swap to confirm.
    std::uint64_t seen = word.load(std::memory_order_relaxed);
    for (;;) {
      std::uint64_t next = seen;
      const Outcome outcome = change(next);
      if (outcome > Outcome::Last) [[unlikely]]
        return outcome;
      if (word.compare_exchange_weak(seen, next, order, std::memory_order_relaxed)) [[likely]]
        return outcome;
    }
  }

  // Acquire: pairs with the callers of update() that ask for release.
  static std::uint64_t read(const std::atomic<std::uint64_t>& word) noexcept {
    return word.load(std::memory_order_acquire);
  }
};

// Lock order: the association table, then one cell stripe, then one count stripe. Every access
// below is relaxed because the lock orders it.
template <class C>
struct Sync<C, false> {
  REFRACE_PROCESS_WIDE static constinit inline Stripes<C::kLockStripes> cell_locks;
  REFRACE_PROCESS_WIDE static constinit inline Stripes<C::kLockStripes> count_locks;

  template <class Target>
  struct Cell {
    class Reader {
     public:
      explicit Reader(CellWord& cell) noexcept : guard_(cell_locks.of(&cell)), cell_(cell) {}

      std::uintptr_t value() const noexcept { return cell_.load(std::memory_order_relaxed); }
      bool still_current() const noexcept { return true; }

     private:
      SpinGuard guard_;
      CellWord& cell_;
    };

    template <class Accept>
    static bool replace_if(CellWord& cell, Accept accept, std::uintptr_t desired,
                           std::uintptr_t& old, FirstError& /*error*/) noexcept {
      const Reader locked(cell);
      old = locked.value();
      if (!accept(old)) return false;
      cell.store(desired, std::memory_order_relaxed);
      return true;
    }
  };

  template <class Change>
  static Outcome update(std::atomic<std::uint64_t>& word, std::memory_order /*order*/,
                        Change change) {
    const SpinGuard guard(count_locks.of(&word));
    std::uint64_t bits = word.load(std::memory_order_relaxed);
    const Outcome outcome = change(bits);
    word.store(bits, std::memory_order_relaxed);
    return outcome;
  }

  static std::uint64_t read(const std::atomic<std::uint64_t>& word) noexcept {
    const SpinGuard guard(count_locks.of(&word));
    return word.load(std::memory_order_relaxed);
  }
};

template <class C, class Target>
using Cell = typename Sync<C>::template Cell<Target>;

template <class C, class Target>
std::uintptr_t exchange_cell(CellWord& cell, std::uintptr_t desired, FirstError& error) noexcept {
  std::uintptr_t old = 0;
  Cell<C, Target>::replace_if(cell, [](std::uintptr_t) { return true; }, desired, old, error);
  return old;
}

}  // namespace refrace::rt::detail
