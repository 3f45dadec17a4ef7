// The two counts of an Rc or Arc block, in three forms with one interface: plain, under a lock, and
// atomic. All strong handles together hold one weak count, so the block outlives the value.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/spin_lock.hpp>
#include <refrace/runtime/detail/sync.hpp>

namespace refrace::rt::detail {

// What make_mut() found.
enum class Sharing {
  None,
  WeakOnly,  // strong is now 0, and the caller owns the value and the shared weak count
  Strong,
};

// Each member is one step, under a Guard that is constructed from the counts' address.
template <class C, class Guard>
class GuardedCounts {
 public:
  explicit GuardedCounts(std::size_t strong) noexcept : strong_(strong) {}

  Outcome retain() noexcept {
    const Guard guard(this);
    return increment(strong_);
  }
  Outcome upgrade() noexcept {
    const Guard guard(this);
    return strong_ != 0 ? increment(strong_) : Outcome::NotLive;
  }
  bool release() noexcept {
    const Guard guard(this);
    return --strong_ == 0;
  }
  Outcome retain_weak() noexcept {
    const Guard guard(this);
    return increment(weak_);
  }
  Outcome downgrade() noexcept { return retain_weak(); }
  bool release_weak() noexcept {
    const Guard guard(this);
    return --weak_ == 0;
  }

  std::size_t strong_count() const noexcept {
    const Guard guard(this);
    return strong_;
  }
  std::size_t weak_count() const noexcept {
    const Guard guard(this);
    return strong_ != 0 ? weak_ - 1 : 0;
  }
  bool is_unique() noexcept {
    const Guard guard(this);
    return strong_ == 1 && weak_ == 1;
  }

  bool release_if_sole() noexcept {
    const Guard guard(this);
    if (strong_ != 1) return false;
    strong_ = 0;
    return true;
  }
  Sharing begin_mutation() noexcept {
    const Guard guard(this);
    if (strong_ != 1) return Sharing::Strong;
    if (weak_ == 1) return Sharing::None;
    strong_ = 0;
    return Sharing::WeakOnly;
  }
  void set_strong(std::size_t count) noexcept {
    const Guard guard(this);
    strong_ = count;
  }

 private:
  static Outcome increment(std::size_t& count) noexcept {
    if (count >= C::kArcCountMax) return Outcome::Overflow;
    ++count;
    return Outcome::Done;
  }

  std::size_t strong_;
  std::size_t weak_ = 1;
};

struct NoGuard {
  explicit NoGuard(const void* /*counts*/) noexcept {}
};

template <class C>
struct StripeGuard : SpinGuard {
  explicit StripeGuard(const void* counts) noexcept : SpinGuard(Sync<C>::count_locks.of(counts)) {}
};

// The protocol of Rust's Arc (library/alloc/src/sync.rs).
template <class C>
class AtomicCounts {
  static_assert(C::kArcCountMax >= 1 && C::kArcCountMax <= PTRDIFF_MAX);

 public:
  explicit AtomicCounts(std::size_t strong) noexcept : strong_(strong) {}

  Outcome retain() noexcept { return increment(strong_); }

  Outcome upgrade() noexcept {
    // Relaxed, here and on failure: a guess, or a zero after which nothing is touched.
    std::size_t seen = strong_.load(std::memory_order_relaxed);
    do {
      if (seen == 0) return Outcome::NotLive;
      if (seen >= C::kArcCountMax) return Outcome::Overflow;
      // Acquire: pairs with set_strong(), to see a value that new_cyclic() built after this Weak.
    } while (!strong_.compare_exchange_weak(seen, seen + 1, std::memory_order_acquire,
                                            std::memory_order_relaxed));
    return Outcome::Done;
  }

  // For a slot's writer. Relaxed: the write to the slot that follows publishes it.
  void add_strong(std::size_t n) noexcept { strong_.fetch_add(n, std::memory_order_relaxed); }

  bool release() noexcept { return decrement(strong_); }

  // Never meets the lock: is_unique() takes it only when there is no Weak to clone.
  Outcome retain_weak() noexcept { return increment(weak_); }

  Outcome downgrade() noexcept {
    Backoff backoff;
    // Relaxed, on every load and failure: only a guess for the compare-and-swap to confirm.
    std::size_t seen = weak_.load(std::memory_order_relaxed);
    for (;;) {
      if (seen == kLocked) {
        backoff.pause();
        seen = weak_.load(std::memory_order_relaxed);
        continue;
      }
      if (seen >= C::kArcCountMax) return Outcome::Overflow;
      // Acquire: pairs with the unlock in is_unique(), whose read of strong must not see what this
      // thread does next.
      if (weak_.compare_exchange_weak(seen, seen + 1, std::memory_order_acquire,
                                      std::memory_order_relaxed)) {
        return Outcome::Done;
      }
    }
  }

  bool release_weak() noexcept {
    // With no other Weak and no owner left to make one, the count need not be written.
    // Acquire: pairs with decrement(), as the last decrement's own acquire would.
    return weak_.load(std::memory_order_acquire) == 1 || decrement(weak_);
  }

  // Relaxed: the answer protects nothing.
  std::size_t strong_count() const noexcept { return strong_.load(std::memory_order_relaxed); }

  std::size_t weak_count() const noexcept {
    // Acquire: pairs with decrement(). If the shared weak count is gone, strong then reads 0.
    const std::size_t weak = weak_.load(std::memory_order_acquire);
    return weak != kLocked && strong_count() != 0 ? weak - 1 : 0;
  }

  // Locks out downgrade() while it reads strong. Otherwise another owner could trade its handle for
  // a Weak between the two reads.
  bool is_unique() noexcept {
    std::size_t only_shared = 1;
    // Acquire: pairs with a Weak's decrement(), to see an upgrade that came before it. Relaxed on
    // failure: the answer is no.
    if (!weak_.compare_exchange_strong(only_shared, kLocked, std::memory_order_acquire,
                                       std::memory_order_relaxed)) {
      return false;
    }
    // Acquire: pairs with decrement(), so that former owners have finished with the value.
    const bool unique = strong_.load(std::memory_order_acquire) == 1;
    weak_.store(1, std::memory_order_release);  // pairs with the acquire in downgrade()
    return unique;
  }

  bool release_if_sole() noexcept {
    std::size_t sole = 1;
    // Acquire: pairs with decrement(), as above. Relaxed on failure: nothing is touched.
    return strong_.compare_exchange_strong(sole, 0, std::memory_order_acquire,
                                           std::memory_order_relaxed);
  }

  Sharing begin_mutation() noexcept {
    if (!release_if_sole()) return Sharing::Strong;
    // With strong at 0 no Weak can upgrade, and every downgrade came before a decrement that was
    // just acquired. An old value can only be too high, which costs a move.
    // Acquire: pairs with a Weak's decrement(), so that its failed upgrades are over.
    if (weak_.load(std::memory_order_acquire) != 1) return Sharing::WeakOnly;
    set_strong(1);
    return Sharing::None;
  }

  // Release: pairs with the acquire in upgrade().
  void set_strong(std::size_t count) noexcept { strong_.store(count, std::memory_order_release); }

 private:
  static constexpr std::size_t kLocked = SIZE_MAX;

  // Relaxed: the caller has a handle, which whoever gave it has already published. The limit leaves
  // half the range for increments that are about to be undone.
  static Outcome increment(std::atomic<std::size_t>& count) noexcept {
    if (count.fetch_add(1, std::memory_order_relaxed) < C::kArcCountMax) return Outcome::Done;
    count.fetch_sub(1, std::memory_order_relaxed);
    return Outcome::Overflow;
  }

  static bool decrement(std::atomic<std::size_t>& count) noexcept {
    // Release: pairs with the acquire below, and with those in is_unique() and release_if_sole().
    if (count.fetch_sub(1, std::memory_order_release) != 1) return false;
    // A load, where a fence would do, because ThreadSanitizer does not see fences.
    static_cast<void>(count.load(std::memory_order_acquire));
    return true;
  }

  std::atomic<std::size_t> strong_;
  std::atomic<std::size_t> weak_{1};
};

template <class C>
using RcCounts = GuardedCounts<C, NoGuard>;

template <class C>
using ArcCounts =
    std::conditional_t<C::kLockFree, AtomicCounts<C>, GuardedCounts<C, StripeGuard<C>>>;

}  // namespace refrace::rt::detail
