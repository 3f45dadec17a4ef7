// Bug: a free list's head has no version, so a slot that is taken and given back during another
// thread's take() makes that thread put a slot in use at the head (ABA).
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <thread>

#include "twin.h"

namespace {

// Its callers never hold more than its four slots.
class SlotPool {
 public:
  unsigned take() {
    unsigned head = head_.load();
    while (!head_.compare_exchange_weak(head, successor(head, next_[head % kSlots]))) continue;
    return head % kSlots;
  }

  void give_back(unsigned slot) {
    unsigned head = head_.load();
    do {
      next_[slot] = head % kSlots;
    } while (!head_.compare_exchange_weak(head, successor(head, slot)));
  }

 private:
  static constexpr unsigned kSlots = 4;

  static unsigned successor(unsigned head, unsigned slot) {
    const unsigned version = fixed() ? head / kSlots + 1 : 0;
    return version * kSlots + slot;
  }

  std::atomic<unsigned> head_{0};  // a version, and the first free slot
  std::array<std::atomic<unsigned>, kSlots> next_{1, 2, 3, 0};
};

TEST(SlotPool, NeverLendsASlotTwice) {
  SlotPool pool;
  unsigned theirs = 0;
  std::thread other([&] {
    const unsigned scratch = pool.take();
    theirs = pool.take();
    pool.give_back(scratch);
  });
  const unsigned ours = pool.take();
  other.join();
  const unsigned spare = pool.take();
  EXPECT_NE(ours, theirs);
  EXPECT_NE(spare, ours);
  EXPECT_NE(spare, theirs);
}

}  // namespace
