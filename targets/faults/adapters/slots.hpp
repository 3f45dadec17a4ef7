// Two designs of an atomic slot.
#pragma once

#include <cstdint>
#include <utility>

#include "parts.hpp"

namespace faults {

// The adapter of a slot type that has load() and exchange().
template <class T, class Cell>
struct WithSlot : Intrusive<T> {
  using Slot = Cell;
  static Ref<T> load(Slot& slot) { return slot.load(); }
  static Ref<T> exchange(Slot& slot, Ref<T> value) { return slot.exchange(std::move(value)); }
  static void store(Slot& slot, Ref<T> value) { slot.exchange(std::move(value)); }
};

template <class T>
struct LockedSlot {
  Ref<T> load() {
    const Guard guard(lock);
    return value;
  }
  Ref<T> exchange(Ref<T> fresh) {
    const Guard guard(lock);
    std::swap(value, fresh);
    return fresh;
  }

  SpinLock lock;
  Ref<T> value;
};

// An object whose count a SplitSlot can change by any amount.
struct Adjustable : Payload {
  using Payload::Payload;
  // Relaxed: the caller has a reference or a pin.
  void retain() { count.fetch_add(1, kRelaxed); }
  void release() { adjust(-1); }
  // Each adjustment pairs with the one that reaches zero.
  void adjust(long delta) {
    if (count.fetch_add(delta, kAcqRel) + delta == 0) delete this;
  }

  std::atomic<long> count{1};
};

// A lock-free split count. A reader pins the target in the pointer's spare bits, retains it and
// unpins it. A writer turns the pins that it swaps out into counts, which their readers release. A
// reader may do so before the writer has added them, so the slot holds `Reserve` counts to spare.
//
// The word is sequentially consistent: a write publishes its target to the next pin, and an unpin
// publishes the reader's retain to the next write.
template <long Reserve>
class SplitSlot {
 public:
  ~SplitSlot() { exchange({}); }

  Ref<Adjustable> load() {
    std::uintptr_t seen = word_.fetch_add(kPin) + kPin;
    auto loaded = Ref<Adjustable>::retain(target(seen));
    // Pins on one target are interchangeable, so it may have left the slot and come back.
    while (target(seen) == loaded.get() && seen >= kPin) {
      if (word_.compare_exchange_weak(seen, seen - kPin)) return loaded;
    }
    if (loaded) loaded->release();
    return loaded;
  }

  Ref<Adjustable> exchange(Ref<Adjustable> fresh) {
    if (fresh) fresh->adjust(Reserve);
    const std::uintptr_t old = word_.exchange(reinterpret_cast<std::uintptr_t>(fresh.release()));
    if (target(old) != nullptr) target(old)->adjust(static_cast<long>(old / kPin) - Reserve);
    return Ref<Adjustable>(target(old));
  }

 private:
  static constexpr std::uintptr_t kPin = std::uintptr_t{1} << 48;
  static Adjustable* target(std::uintptr_t word) {
    return reinterpret_cast<Adjustable*>(word % kPin);
  }

  std::atomic<std::uintptr_t> word_{0};
};

inline constexpr long kMostPins = 1L << 16;

}  // namespace faults
