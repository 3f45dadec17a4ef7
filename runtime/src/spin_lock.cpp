#include <refrace/runtime/detail/spin_lock.hpp>

#include <sched.h>

namespace refrace::rt::detail {
namespace {

// Longer than any critical section here. Past it, the holder has probably lost its processor.
constexpr unsigned kMaxSpins = 64;

void relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("yield");
#endif
}

}  // namespace

void Backoff::pause() noexcept {
  if (spins_ > kMaxSpins) {
    sched_yield();
    return;
  }
  for (unsigned i = 0; i < spins_; ++i) relax();
  spins_ *= 2;
}

void SpinLock::wait_until_free() const noexcept {
  Backoff backoff;
  // Relaxed: only a hint to try again, which keeps the cache line shared while the lock is held.
  while (held_.load(std::memory_order_relaxed)) backoff.pause();
}

}  // namespace refrace::rt::detail
