#include "monitors.hpp"

#include <pthread.h>

#include <mutex>
#include <refrace/runtime/detail/address_map.hpp>
#include <refrace/runtime/detail/spin_lock.hpp>

#include "types.hpp"

namespace refrace::objc {
namespace {

// Its stripe's lock guards all but the mutex.
struct Monitor {
  std::mutex mutex;
  std::size_t users = 0;  // the holder, and those who wait
  std::size_t depth = 0;
  pthread_t holder{};

  bool is_held_here() const { return depth != 0 && pthread_equal(holder, pthread_self()) != 0; }
};

// Striped, so that unrelated monitors seldom order their threads, which would hide races.
class MonitorStripe {
 public:
  static MonitorStripe& of(const void* address) {
    static constinit MonitorStripe stripes[Variant::kLockStripes];
    return stripes[rt::detail::stripe_of<Variant::kLockStripes>(address)];
  }

  void enter(std::uintptr_t key) {
    Monitor* monitor = nullptr;
    {
      const rt::detail::SpinGuard guard(lock_);
      monitor = find_or_add(key);
      if (monitor->is_held_here()) {
        ++monitor->depth;
        return;
      }
      ++monitor->users;
    }
    monitor->mutex.lock();
    const rt::detail::SpinGuard guard(lock_);
    monitor->holder = pthread_self();
    monitor->depth = 1;
  }

  bool exit(std::uintptr_t key) noexcept {
    const rt::detail::SpinGuard guard(lock_);
    auto* monitor = static_cast<Monitor*>(monitors_.find(key));
    if (monitor == nullptr || !monitor->is_held_here()) return false;
    if (--monitor->depth != 0) return true;
    monitor->mutex.unlock();
    if (--monitor->users == 0) {
      monitors_.erase(key);
      delete monitor;
    }
    return true;
  }

 private:
  Monitor* find_or_add(std::uintptr_t key) {
    if (void* found = monitors_.find(key)) return static_cast<Monitor*>(found);
    monitors_.reserve_one();
    auto* monitor = new Monitor;
    monitors_.insert(key, monitor);
    return monitor;
  }

  rt::detail::SpinLock lock_;
  rt::detail::AddressMap monitors_;
};

}  // namespace

void enter_monitor(const void* address) { MonitorStripe::of(address).enter(rt::to_word(address)); }

bool exit_monitor(const void* address) noexcept {
  return MonitorStripe::of(address).exit(rt::to_word(address));
}

extern "C" int objc_sync_enter(id object) {
  if (object != nullptr) enter_monitor(object);
  return OBJC_SYNC_SUCCESS;
}

extern "C" int objc_sync_exit(id object) {
  return object == nullptr || exit_monitor(object) ? OBJC_SYNC_SUCCESS
                                                   : OBJC_SYNC_NOT_OWNING_THREAD_ERROR;
}

}  // namespace refrace::objc
