#include "hooks/locks/held_locks.hpp"

#include <algorithm>
#include <vector>

#include "hooks/leftovers.hpp"
#include "hooks/locks/mutexes.hpp"
#include "hooks/process.hpp"

namespace refrace {
namespace {

struct OwnedLock : HeldLock {
  int owner;
};

// The program's threads run one at a time. A fiber's holds last from one execution to the next.
std::vector<OwnedLock>& holds() {
  static auto* all = new std::vector<OwnedLock>;
  return *all;
}

bool is_freed(const volatile void* lock) {
  return sanitizer::detects_bad_memory() && __asan_address_is_poisoned(lock) != 0;
}

// Only at the very end, since an unlock of the freed memory would make the better report.
void check_for_freed_locks() {
  for (const OwnedLock& hold : holds()) {
    if (hold.must_outlive_hold && is_freed(hold.lock)) {
      misuse("a lock that was taken here is destroyed while it is still held", hold.pc);
    }
  }
  // A mutex knows its owner, so its entry has now served.
  std::erase_if(holds(), [](const OwnedLock& hold) {
    return hold.kind == HeldLock::Kind::Exclusive || is_freed(hold.lock);
  });
  for (OwnedLock& hold : holds()) hold.must_outlive_hold = false;
}

void settle_holds(Scheduler& scheduler, ThreadId ending) {
  if (holds().empty()) return;
  std::erase_if(holds(), [&](const OwnedLock& hold) {
    if (hold.kind != HeldLock::Kind::Robust || hold.owner != this_thread.kernel_id) return false;
    if (!is_freed(hold.lock)) {
      abandon_robust_mutex(scheduler, static_cast<pthread_mutex_t*>(const_cast<void*>(hold.lock)));
    }
    return true;
  });
  if (ending == 0) check_for_freed_locks();
}

const Leftovers kHolds([] {
  check_for_freed_locks();
  holds().clear();
  return true;
});

[[maybe_unused]] const bool registered = (Scheduler::on_thread_end = settle_holds, true);

}  // namespace

void note_held(const HeldLock& held) {
  if (this_thread.kernel_id != 0) holds().push_back({held, this_thread.kernel_id});
}

bool forget_held(const volatile void* lock) {
  if (this_thread.kernel_id == 0) return false;
  std::vector<OwnedLock>& all = holds();
  for (auto hold = all.end(); hold != all.begin();) {
    --hold;
    if (hold->lock == lock && hold->owner == this_thread.kernel_id) {
      all.erase(hold);
      return true;
    }
  }
  return false;
}

bool is_noted_as_held(const volatile void* lock) {
  return std::ranges::count(holds(), lock, &OwnedLock::lock) != 0;
}

}  // namespace refrace
