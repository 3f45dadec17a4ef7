// A slot under a futex lock. A waiter that is woken and loses again and again polls instead.
// Fault: it then takes the lock as if no other were asleep, so its unlock wakes nobody.

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../adapters/slots.hpp"
#include "../containers/common.hpp"

namespace faults {
namespace {

// Drepper's, from "Futexes Are Tricky". Every access is seq_cst.
class ParkingLock {
 public:
  void lock() {
    if (take_as(kHeld)) return;
    for (int sleeps = 1; state_.exchange(kAwaited) != kFree; ++sleeps) {
      syscall(SYS_futex, &state_, FUTEX_WAIT_PRIVATE, kAwaited, nullptr, nullptr, 0);
      if (sleeps < kPatience) continue;
      while (!take_as(is_on("starved_waiter_forgets_others") ? kHeld : kAwaited)) sched_yield();
      return;
    }
  }

  void unlock() {
    if (state_.exchange(kFree) == kAwaited) {
      syscall(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1, nullptr, nullptr, 0);
    }
  }

 private:
  static constexpr int kFree = 0;
  static constexpr int kHeld = 1;
  static constexpr int kAwaited = 2;
  static constexpr int kPatience = 5;

  bool take_as(int state) {
    int expected = kFree;
    return state_.compare_exchange_strong(expected, state);
  }

  std::atomic<int> state_{kFree};
};

struct ParkingSlot {
  Ref<Counted> load() {
    const Guard guard(lock);
    return value;
  }
  Ref<Counted> exchange(Ref<Counted> fresh) {
    const Guard guard(lock);
    std::swap(value, fresh);
    return fresh;
  }

  ParkingLock lock;
  Ref<Counted> value;
};

using Adapter = WithSlot<Counted, ParkingSlot>;

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "starved-waiter-forgets-others");
