// Chase and Lev's work-stealing deque, of a fixed size. Its owner works at the bottom, and thieves
// take from the top. All of it is atomic, so no fault here is a data race.
#include "common.hpp"

namespace faults {
namespace {

constexpr long kCapacity = 8;

class StealingDeque {
 public:
  bool push(Number task) {
    // Relaxed: only the owner writes it.
    const long bottom = bottom_.load(kRelaxed);
    // Acquire: pairs with claim(), so a thief has read its slot before that is used again.
    if (bottom - top_.load(kAcquire) == kCapacity) return false;
    // Relaxed: set_bottom() publishes it.
    slot(bottom).store(task, kRelaxed);
    set_bottom(bottom + 1);
    return true;
  }

  std::optional<int> take() {
    // Relaxed: only the owner writes the bottom and the slots.
    const long last = bottom_.load(kRelaxed) - 1;
    set_bottom(last);
    // Pairs with the fence in steal(): the thief sees the new bottom, or we see the top that it
    // saw. Fault: acq_rel does not order a store before a load.
    std::atomic_thread_fence(is_on("deque_fence_too_weak") ? kAcqRel : std::memory_order_seq_cst);
    // Relaxed: the fence orders it.
    const long top = top_.load(kRelaxed);
    if (top < last) return slot(last).load(kRelaxed);

    // Fault: the only task is taken with no regard for a thief that is about to claim it.
    if (top == last && is_on("deque_last_task_unclaimed")) return slot(last).load(kRelaxed);
    const bool won = top == last && claim(top);
    set_bottom(last + 1);
    if (!won) return std::nullopt;
    return slot(last).load(kRelaxed);
  }

  // It gives up if another thread gets in its way.
  std::optional<int> steal() {
    // Acquire: pairs with claim().
    const long top = top_.load(kAcquire);
    // Pairs with the fence in take().
    std::atomic_thread_fence(std::memory_order_seq_cst);
    // Acquire: pairs with set_bottom().
    if (top >= bottom_.load(kAcquire)) return std::nullopt;
    // Relaxed: if the slot has been used again, the claim fails.
    const int task = slot(top).load(kRelaxed);
    if (!claim(top)) return std::nullopt;
    return task;
  }

 private:
  // Release: pairs with the acquire in steal(), and publishes the slots.
  void set_bottom(long bottom) { bottom_.store(bottom, kRelease); }
  // Seq_cst: has its place among the fences of take() and steal(), and releases to push().
  bool claim(long top) { return top_.compare_exchange_strong(top, top + 1); }

  std::atomic<int>& slot(long position) { return slots_[position % kCapacity]; }

  std::atomic<int> slots_[kCapacity] = {};
  std::atomic<long> top_{0};
  std::atomic<long> bottom_{0};
};

struct Adapter {
  using Shared = StealingDeque;
  using Reference = references::Sequence<int, kCapacity>;
  static void operations(refrace::Operations<Adapter>& op) {
    op("push", &Shared::push, &Reference::try_push).one_thread("owner");
    op("take", &Shared::take, &Reference::pop_newest).one_thread("owner");
    op("steal", &Shared::steal, &Reference::pop_oldest).may_fail();
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "stealing-deque");
