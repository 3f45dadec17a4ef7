#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace refrace::rt::detail {

// Waits twice as long each time, and then gives up the processor instead.
class Backoff {
 public:
  void pause() noexcept;

 private:
  unsigned spins_ = 1;
};

// Fills a cache line, so that neighbouring stripes do not contend.
class alignas(64) SpinLock {
 public:
  void lock() noexcept {
    // Acquire: pairs with the release in unlock().
    while (held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      wait_until_free();
  }
  // Release: pairs with the acquire in lock().
  void unlock() noexcept { held_.store(false, std::memory_order_release); }

 private:
  void wait_until_free() const noexcept;

  std::atomic<bool> held_{false};
};

class SpinGuard {
 public:
  explicit SpinGuard(SpinLock& lock) noexcept : lock_(lock) { lock_.lock(); }
  SpinGuard(const SpinGuard&) = delete;
  SpinGuard& operator=(const SpinGuard&) = delete;
  ~SpinGuard() { lock_.unlock(); }

 private:
  SpinLock& lock_;
};

// Fibonacci hashing: allocators hand out addresses that differ in few bits.
template <std::size_t Count>
std::size_t stripe_of(const void* address) noexcept {
  const std::uint64_t mixed = reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15U;
  return (mixed >> 32) * Count >> 32;
}

// The locks live apart from what they guard, so unlocking never touches memory that another thread
// may free as soon as it gets the lock.
template <std::size_t Count>
class Stripes {
 public:
  SpinLock& of(const void* address) noexcept { return locks_[stripe_of<Count>(address)]; }

 private:
  static_assert(Count > 0);
  SpinLock locks_[Count];
};

}  // namespace refrace::rt::detail
