// A correct pointer with weak references and a slot, and independent bugs that MODE switches on in
// any combination. Several do the same harm, on the same lines.
#include <atomic>
#include <utility>

#include "intrusive.hpp"

namespace {

bool with(const char* bug) {
  return chosen_mode != nullptr && std::strstr(chosen_mode, bug) != nullptr;
}

struct Block {
  explicit Block(refrace::Token token) : payload(token) {}
  ~Block() {}  // a union member is not destroyed implicitly, which rules out `= default`

  std::atomic<long> strong{1};
  std::atomic<long> weak{1};
  union {
    refrace::Payload payload;
  };
};

// Relaxed: the caller has a reference.
void retain(Block* block) {
  if (with("retain-in-two-steps")) {
    const long seen = block->strong.load(std::memory_order_relaxed);
    block->strong.store(seen + 1, std::memory_order_relaxed);
  } else {
    block->strong.fetch_add(1, std::memory_order_relaxed);
  }
}
void retain_weak(Block* block) { block->weak.fetch_add(1, std::memory_order_relaxed); }

// Each decrement pairs with the later ones of its count.
void release_weak(Block* block) {
  if (with("weak-release-only")) {
    if (block->weak.fetch_sub(1, std::memory_order_release) == 1) delete block;
  } else if (block->weak.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete block;
  }
}

void release(Block* block) {
  if (with("strong-release-only")) {
    if (block->strong.fetch_sub(1, std::memory_order_release) != 1) return;
  } else if (block->strong.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  block->payload.~Payload();
  release_weak(block);
}

// Relaxed: the count alone decides, and the later decrement orders this owner's accesses.
bool try_retain(Block* block) {
  long seen = block->strong.load(std::memory_order_relaxed);
  if (seen != 0 && with("upgrade-loads-then-adds")) {
    retain(block);
    return true;
  }
  while (seen != 0 &&
         !block->strong.compare_exchange_weak(seen, seen + 1, std::memory_order_relaxed)) {
  }
  return seen != 0;
}

struct Tangled {
  using Strong = refrace::Handle<Block, retain, release>;
  using Weak = refrace::Handle<Block, retain_weak, release_weak>;

  struct Slot {
    // Acquire: pairs with unlock().
    void lock() {
      while (held.exchange(true, std::memory_order_acquire)) {
      }
    }
    // Release: pairs with lock().
    void unlock() { held.store(false, std::memory_order_release); }

    std::atomic<bool> held{false};
    Strong value;
  };

  static Strong make(refrace::Token token) { return Strong(new Block(token)); }
  static refrace::Payload& payload(const Strong& strong) { return strong->payload; }

  static Weak downgrade(const Strong& strong) { return Weak::retain(strong.get()); }
  static Strong upgrade(const Weak& weak) {
    return try_retain(weak.get()) ? Strong(weak.get()) : Strong();
  }

  static Strong load(Slot& slot) {
    slot.lock();
    Block* block = slot.value.get();
    if (with("retain-after-unlock")) {
      slot.unlock();
      return Strong::retain(block);
    }
    Strong loaded = Strong::retain(block);
    slot.unlock();
    return loaded;
  }

  static void store(Slot& slot, Strong value) {
    slot.lock();
    std::swap(slot.value, value);
    slot.unlock();
  }
};

}  // namespace

REFRACE_TARGET(Tangled, "tangled");
