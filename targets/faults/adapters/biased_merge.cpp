// Biased counting: the thread that made an object counts without atomics until its own count is
// merged into the shared one. A release that would take the shared count below zero goes to the
// maker's queue instead.
// Fault: the maker gives up its bias after publishing the merge, when the object may be gone.

#include "slots.hpp"

namespace faults {
namespace {

struct Object;

struct Home {
  Home() { current = this; }
  static inline thread_local Home* current = nullptr;
  std::atomic<Object*> queue{nullptr};
};

constexpr long kMerged = 1;
constexpr long kQueued = 2;
constexpr long kOne = 4;

// Changes to `shared` are acq_rel, and pair with the one that leaves it merged and zero.
struct Object : Payload {
  using Payload::Payload;
  bool is_mine() const { return home == Home::current && biased; }
  static bool is_dead(long word) { return (word & ~kQueued) == kMerged; }

  void retain() {
    if (is_mine()) {
      ++local;
    } else {
      shared.fetch_add(kOne, kAcqRel);
    }
  }
  void release() {
    if (!is_mine()) {
      release_shared();
    } else if (--local == 0) {
      merge();
    }
  }
  void release_shared() {
    long seen = shared.load(kRelaxed);  // a guess for the compare-and-swap to confirm
    while (!shared.compare_exchange_weak(seen, seen == 0 ? kQueued : seen - kOne, kAcqRel)) {
    }
    if (seen == 0) {
      enqueue();
    } else if (is_dead(seen - kOne)) {
      delete this;
    }
  }
  // The queue takes over the caller's reference. Release: pairs with collect().
  void enqueue() {
    std::atomic<Object*>& queue = home->queue;
    Object* head = nullptr;
    do {
      next = head;
    } while (!queue.compare_exchange_weak(head, this, kRelease, kRelaxed));
  }
  void merge() {
    const long delta = local * kOne + kMerged;
#ifndef FAULT
    biased = false;
#endif
    const long merged = shared.fetch_add(delta, kAcqRel) + delta;
#ifdef FAULT
    biased = false;
#endif
    if (is_dead(merged)) delete this;
  }

  Home* const home = Home::current;
  bool biased = true;
  long local = 1;
  std::atomic<long> shared{0};
  Object* next = nullptr;
};

// References reach other threads through slots, as well as from set-up.
struct Adapter : WithSlot<Object, LockedSlot<Object>> {
  using Thread = Home;
  static void collect() {
    // Acquire: pairs with enqueue().
    Object* queued = Home::current->queue.exchange(nullptr, kAcquire);
    while (queued != nullptr) {
      const Strong object(queued);
      queued = object->next;
      if (object->biased) object->merge();
    }
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "biased-merge");
