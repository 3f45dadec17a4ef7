// Every transition of the counts, each one atomic step. Nothing here runs user code or reports
// misuse, so all of it may be called under a cell's lock. Objects must have a header.
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/class.hpp>
#include <refrace/runtime/detail/count_word.hpp>
#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/sync.hpp>
#include <refrace/runtime/object.hpp>

namespace refrace::rt::detail {

template <class C>
class Counting {
  static_assert(C::kInlineStrongMax >= 1 && C::kInlineStrongMax <= Header::kStrongCapacity / 2);
  static_assert(C::kStrongMax >= 1 && C::kStrongMax <= 1U << 30);
  static_assert(C::kUnownedMax >= 1 && C::kUnownedMax < 1U << 31);
  static_assert(C::kWeakMax >= 1);

 public:
  // Relaxed: the caller has a reference, which whoever gave it has already published.
  static Outcome retain(Object* x) {
    return update(x, header(x), std::memory_order_relaxed, [](Counts& counts) {
      if (counts.state() > State::Dying) [[unlikely]]
        return Outcome::Escaped;
      return add_owner(counts);
    });
  }

  // Acquire: pairs with release(), so that the new owner sees what earlier ones wrote.
  static Outcome try_retain(Object* x) {
    return update(x, header(x), std::memory_order_acquire, add_owner_if_live);
  }
  static Outcome try_retain(SideTable& table) {
    return update(table, std::memory_order_acquire, add_owner_if_live);
  }

  // For a cell's writer, which must not fail: ignores the limits and forms no side table.
  // Relaxed: the write to the cell that follows publishes it.
  static void add_strong(Object* x, std::uint64_t n) noexcept {
    update<false>(x, header(x), std::memory_order_relaxed, [n](Counts& counts) {
      counts.bits += n * Counts::kOneStrong;
      return Outcome::Done;
    });
  }

  // Last: the object is now DYING, and the caller must tear it down.
  static Outcome release(Object* x) noexcept {
    const std::uint64_t seen = header(x);
    if (seen != Header::pack(kSoleOwner)) return release_shared(x, seen);
    // No other thread can reach the object, so a plain store will do. Acquire: as in acquire().
    static_cast<void>(x->word.load(std::memory_order_acquire));
    x->word.store(Header::pack(kDyingAlone), std::memory_order_relaxed);
    return Outcome::Last;
  }

  // Relaxed, as in retain().
  static Outcome retain_unowned(Object* x) noexcept {
    return update<false>(x, header(x), std::memory_order_relaxed, [](Counts& counts) {
      if (counts.unowned() >= C::kUnownedMax) return Outcome::Overflow;
      counts.bits += Counts::kOneUnowned;
      return Outcome::Done;
    });
  }

  // Release: pairs with the acquire in free_memory(), and with is_unique().
  static Outcome release_unowned(Object* x) noexcept {
    const Outcome outcome =
        update<false>(x, header(x), std::memory_order_release, [](Counts& counts) {
          const bool only_implicit = counts.unowned() == 1 && counts.state() < State::Destroyed;
          return only_implicit ? Outcome::OverRelease : drop_unowned(counts);
        });
    if (outcome == Outcome::Last) free_memory(x);
    return outcome;
  }

  // Steps 3 and 4 of teardown. Entering DESTROYED and dropping the implicit count are one step, so
  // the state tells release_unowned() whether that count is still there.
  static void finish_teardown(Object* x) noexcept {
    if (SideTable* table = side_table(x)) table->object = nullptr;
    // Release: as in release_unowned().
    const Outcome outcome =
        update<false>(x, header(x), std::memory_order_release, [](Counts& counts) {
          counts.bits %= Counts::kOneStrong;  // an escaped count, reported by now
          counts.enter(State::Destroyed);
          return drop_unowned(counts);
        });
    if (outcome == Outcome::Last) free_memory(x);
  }

  // Relaxed: the caller holds a count on the object or the table.
  static Outcome retain_weak(SideTable& table) noexcept {
    return Sync<C>::update(table.weak, std::memory_order_relaxed, [](std::uint64_t& word) {
      if (WeakWord::count(word) >= C::kWeakMax) [[unlikely]]
        return Outcome::Overflow;
      word += WeakWord::kOneVersion + 1;
      return Outcome::Done;
    });
  }

  // As add_strong().
  static void add_weak(SideTable& table, std::uint64_t n) noexcept {
    Sync<C>::update(table.weak, std::memory_order_relaxed, [n](std::uint64_t& word) {
      word += WeakWord::kOneVersion + n;
      return Outcome::Done;
    });
  }

  static void release_weak(SideTable& table) noexcept {
    // Release: pairs with the read below, and with is_unique().
    const Outcome outcome =
        Sync<C>::update(table.weak, std::memory_order_release, [](std::uint64_t& word) {
          return WeakWord::count(--word) == 0 ? Outcome::Last : Outcome::Done;
        });
    if (outcome != Outcome::Last) return;
    Sync<C>::read(table.weak);
    delete &table;
  }

  // An immortal's counts read as LIVE and 0.
  static Counts read(const Object* x) noexcept {
    // Acquire: pairs with the releasing decrements, and with attach_table().
    const std::uint64_t seen = x->word.load(std::memory_order_acquire);
    return (seen & Header::kSideTable) != 0 ? read(*table_in(seen)) : Header::counts(seen);
  }
  static Counts read(const SideTable& table) noexcept { return {Sync<C>::read(table.counts)}; }

  static bool is_unique(const Object* x) noexcept {
    // Acquire: as in read(). Without a table there is no weak reference, and one word says it all.
    const std::uint64_t seen = x->word.load(std::memory_order_acquire);
    if ((seen & Header::kSideTable) == 0) return Header::counts(seen).bits == kSoleOwner.bits;
    // Another thread can trade a weak reference for a strong one and back, and so be missing from
    // each word when it is read. It takes the new count before it releases the old, so if the
    // middle read misses it, the last one sees at least a new version.
    const SideTable& table = *table_in(seen);
    const std::uint64_t weak = Sync<C>::read(table.weak);
    return WeakWord::count(weak) == 1 && read(table).bits == kSoleOwner.bits &&
           Sync<C>::read(table.weak) == weak;
  }

  // Alone here, this takes a tagged pointer, and an object of the layout Bare.
  static bool is_mortal(const Object* x) noexcept {
    return !is_tagged(x) && isa_of(x)->layout != Layout::Bare && !Header::immortal(header(x));
  }

  // Relaxed: callers act only on bits that never change back, or confirm by compare-and-swap.
  static std::uint64_t header(const Object* x) noexcept {
    return x->word.load(std::memory_order_relaxed);
  }

  static SideTable* side_table(const Object* x) noexcept {
    // Acquire: pairs with attach_table(), to see the table filled in. That was a read-modify-write,
    // so this also pairs with every release of the inline count before it.
    const std::uint64_t seen = x->word.load(std::memory_order_acquire);
    return (seen & Header::kSideTable) != 0 ? table_in(seen) : nullptr;
  }

  // The side table of a mortal object, formed if need be. Null if the object is past `latest`.
  static SideTable* ensure_side_table(Object* x, State latest) {
    for (;;) {
      const std::uint64_t seen = header(x);
      if ((seen & Header::kSideTable) != 0) {
        SideTable* table = side_table(x);
        return read(*table).state() <= latest ? table : nullptr;
      }
      if (Header::counts(seen).state() > latest) return nullptr;
      attach_table(x, seen);
    }
  }

  // The flag is relaxed throughout: it only matters to a thread that the setter has published the
  // association to, or to teardown, which the setter's release of the owner precedes.
  static void set_has_associations(Object* x) noexcept {
    std::uint64_t seen = header(x);
    while ((seen & (Header::kSideTable | Header::kHasAssociations)) == 0) {
      if (x->word.compare_exchange_weak(seen, seen | Header::kHasAssociations,
                                        std::memory_order_relaxed)) {
        return;
      }
    }
    if (SideTable* table = side_table(x)) table->associations.store(1, std::memory_order_relaxed);
  }
  static bool has_associations(const Object* x) noexcept {
    const std::uint64_t seen = header(x);
    if ((seen & Header::kSideTable) == 0) return (seen & Header::kHasAssociations) != 0;
    return side_table(x)->associations.load(std::memory_order_relaxed) != 0;
  }

 private:
  // Apart, so that the rest of release() is small enough to inline.
  [[gnu::noinline]] static Outcome release_shared(Object* x, std::uint64_t seen) noexcept {
    // Release: pairs with acquire(), try_retain() and is_unique(), which then see this owner's
    // accesses as finished.
    const Outcome outcome = update<false>(x, seen, std::memory_order_release, [](Counts& counts) {
      if (counts.strong() == 0) [[unlikely]]
        return Outcome::OverRelease;
      counts.bits -= Counts::kOneStrong;
      if (counts.strong() != 0 || counts.state() != State::Live) [[likely]]
        return Outcome::Done;
      counts.enter(State::Dying);
      return Outcome::Last;
    });
    if (outcome == Outcome::Last) acquire(x);
    return outcome;
  }

  static Outcome add_owner(Counts& counts) noexcept {
    if (counts.strong() >= C::kStrongMax) [[unlikely]]
      return Outcome::Overflow;
    counts.bits += Counts::kOneStrong;
    return Outcome::Done;
  }

  static constexpr auto add_owner_if_live = [](Counts& counts) {
    if (counts.state() != State::Live) [[unlikely]]
      return Outcome::NotLive;
    return add_owner(counts);
  };

  static Outcome drop_unowned(Counts& counts) noexcept {
    counts.bits -= Counts::kOneUnowned;
    if (counts.unowned() != 0) return Outcome::Done;
    counts.enter(State::Freed);
    return Outcome::Last;
  }

  static SideTable* table_in(std::uint64_t word) noexcept {
    return from_word<SideTable>(word - Header::kSideTable);
  }

  // For an object known to have one. Acquire: as in side_table().
  static SideTable& attached_table(const Object* x) noexcept {
    return *table_in(x->word.load(std::memory_order_acquire));
  }

  // A load, where a fence would do, because ThreadSanitizer does not see fences.
  static void acquire(const Object* x) noexcept { read(x); }

  static void free_memory(Object* x) noexcept {
    acquire(x);
    SideTable* table = side_table(x);
    ::operator delete(x);
    if (table != nullptr) release_weak(*table);
  }

  // Applies `change` to the counts, wherever they are. `seen` is a recent value of the header.
  template <bool MaySpill = true, class Change>
  static Outcome update(Object* x, std::uint64_t seen, std::memory_order order, Change change) {
    while ((seen & (Header::kSideTable | Header::kImmortal)) == 0) [[likely]] {
      Counts counts = Header::counts(seen);
      const Outcome outcome = change(counts);
      if (outcome > Outcome::Last) [[unlikely]]
        return outcome;
      if (MaySpill && counts.strong() > C::kInlineStrongMax) [[unlikely]] {
        attach_table(x, seen);
        seen = header(x);
      } else if (x->word.compare_exchange_weak(seen, Header::with_counts(seen, counts), order,
                                               std::memory_order_relaxed)) {  // as in header()
        return outcome;
      }
    }
    return Header::immortal(seen) ? Outcome::Done : update(attached_table(x), order, change);
  }

  template <class Change>
  static Outcome update(SideTable& table, std::memory_order order, Change change) {
    return Sync<C>::update(table.counts, order, [change](std::uint64_t& bits) {
      Counts counts{bits};
      const Outcome outcome = change(counts);
      bits = counts.bits;
      return outcome;
    });
  }

  // One attempt to move the counts in `seen` to a new table. It fails if the header has changed at
  // all, so no update is lost, and of racing creators one wins.
  [[gnu::noinline]] static void attach_table(Object* x, std::uint64_t seen) {
    auto* table = new SideTable{Header::counts(seen).bits, 1, x, seen & Header::kHasAssociations};
    // Release: pairs with the acquire in side_table(). Relaxed on failure: the caller reloads.
    if (!x->word.compare_exchange_strong(seen, to_word(table) | Header::kSideTable,
                                         std::memory_order_release, std::memory_order_relaxed)) {
      delete table;
    }
  }
};

}  // namespace refrace::rt::detail
