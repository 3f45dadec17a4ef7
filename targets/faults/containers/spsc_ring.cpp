// A ring for one producer and one consumer. Its positions run to twice its capacity, which tells a
// full ring from an empty one.
#include <new>

#include "common.hpp"

namespace faults {
namespace {

constexpr unsigned kCapacity = 4;

class SpscRing {
 public:
  ~SpscRing() {
    // Relaxed: both threads have finished.
    const unsigned head = head_.load(kRelaxed);
    const unsigned size = distance(head, tail_.load(kRelaxed));
    // Fault: the items are taken to start at the first slot, as in a vector.
    const unsigned first = is_on("ring_destroys_from_zero") ? 0 : head;
    for (unsigned i = 0; i < size; ++i) slot(first + i)->~Item();
  }

  bool push(Item item) {
    // Relaxed: only this thread writes it.
    const unsigned tail = tail_.load(kRelaxed);
    // Fault: a full ring takes one more.
    if (size_up_to(tail) >= kCapacity + (is_on("ring_overfills") ? 1 : 0)) return false;
    new (slot(tail)) Item(std::move(item));
    publish(after(tail));
    return true;
  }

  // All of them at one moment, or none.
  bool push_all(std::vector<Item> items) {
    // Relaxed: only this thread writes it.
    unsigned tail = tail_.load(kRelaxed);
    if (size_up_to(tail) + items.size() > kCapacity) return false;
    for (Item& item : items) {
      new (slot(tail)) Item(std::move(item));
      tail = after(tail);
      // Fault: the consumer can see a part of the batch.
      if (is_on("ring_batch_in_pieces")) publish(tail);
    }
    publish(tail);
    return true;
  }

  std::optional<Item> pop() {
    // Relaxed: only this thread writes it.
    const unsigned head = head_.load(kRelaxed);
    // Acquire: pairs with publish().
    if (head == tail_.load(kAcquire)) return std::nullopt;
    Item item = std::move(*slot(head));
    slot(head)->~Item();
    // Release: pairs with size_up_to(), and hands the slot back.
    head_.store(after(head), kRelease);
    return item;
  }

 private:
  static constexpr unsigned kPositions = 2 * kCapacity;

  static unsigned after(unsigned position) { return (position + 1) % kPositions; }
  static unsigned distance(unsigned from, unsigned to) {
    return (to + kPositions - from) % kPositions;
  }

  std::size_t size_up_to(unsigned tail) const {
    // Acquire: pairs with the release in pop().
    const unsigned head = head_.load(kAcquire);
    // Fault: once the tail has wrapped and the head has not, the difference is huge.
    return is_on("ring_size_ignores_wrap") ? tail - head : distance(head, tail);
  }

  // Release: pairs with the acquire in pop(), and publishes the slots before `tail`.
  void publish(unsigned tail) { tail_.store(tail, kRelease); }

  Item* slot(unsigned position) { return reinterpret_cast<Item*>(slots_[position % kCapacity]); }

  alignas(Item) std::byte slots_[kCapacity][sizeof(Item)];
  std::atomic<unsigned> head_{0};
  std::atomic<unsigned> tail_{0};
};

struct Adapter {
  using Shared = SpscRing;
  using Reference = references::Sequence<Item, kCapacity>;

  static bool push_all(Reference& ring, std::vector<Item> items) {
    if (items.size() > ring.room()) return false;
    for (Item& item : items) ring.push(std::move(item));
    return true;
  }

  static void operations(refrace::Operations<Adapter>& op) {
    op("push", &Shared::push, &Reference::try_push).one_thread("producer");
    op("push_all", &Shared::push_all, push_all).one_thread("producer");
    op("pop", &Shared::pop, &Reference::pop_oldest).one_thread("consumer");
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "spsc-ring");
