// A pointer with aliases, whose slot compares and exchanges, and whose every operation allocates.
// It is correct unless MODE names a fault.
#include <pthread.h>

#include "../adapters/intrusive.hpp"

namespace {

struct Node;
struct Part {
  Node* whole;
};
struct Node : refrace::Payload {
  using Payload::Payload;
  int owners = 1;
  Part first{this};
  Part second{this};
};

void allocate() { ::operator delete(::operator new(1)); }

// Only a destructor calls it, so its allocation must never fail: that would end the process.
[[gnu::noinline]] void release(Node* node) noexcept {
  allocate();
  // Acquire and release: pairs with itself in every other owner.
  if (__atomic_fetch_sub(&node->owners, 1, __ATOMIC_ACQ_REL) == 1) delete node;
}

class Pointer {
 public:
  Pointer() = default;
  explicit Pointer(Part* owned) : part_(owned) {}
  Pointer(const Pointer& owner, Part* part) : part_(part) {
    if (part == nullptr) return;
    if (!mode("copy_counts_first")) allocate();
    // Relaxed: a new owner is made by an old one.
    __atomic_fetch_add(&owner.node()->owners, 1, __ATOMIC_RELAXED);
    if (mode("copy_counts_first")) allocate();
  }
  Pointer(const Pointer& other) : Pointer(share(other)) {}
  Pointer(Pointer&& other) noexcept : part_(std::exchange(other.part_, nullptr)) {}
  Pointer& operator=(const Pointer& other) {
    if (this == &other) return *this;
    if (mode("assignment_resets_first")) *this = Pointer();
    return *this = Pointer(other);
  }
  Pointer& operator=(Pointer&& other) noexcept {
    if (this == &other && mode("self_move_empties")) Pointer().swap(*this);
    if (this == &other && mode("self_move_releases")) const Pointer released(part_);
    Pointer(std::move(other)).swap(*this);
    return *this;
  }
  ~Pointer() {
    if (part_ != nullptr) release(node());
  }

  void swap(Pointer& other) noexcept { std::swap(part_, other.part_); }
  Part& operator*() const { return *part_; }
  explicit operator bool() const { return part_ != nullptr; }
  Part* part() const { return part_; }
  Node* node() const { return part_ != nullptr ? part_->whole : nullptr; }

 private:
  static Pointer share(const Pointer& other) { return {other, other.part_}; }

  Part* part_ = nullptr;
};

class Locked {
 public:
  explicit Locked(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t& mutex_;
};

struct Exchanging {
  using Strong = Pointer;
  struct Slot {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    Strong value;
    bool failed_last = false;
  };

  static constexpr bool keeps_on_self_move = true;
  static constexpr bool survives_bad_alloc = true;

  static Strong make(refrace::Token token) {
    Node* node = new Node(token);
    if (mode("make_leaks")) allocate();
    Strong strong(&node->first);
    allocate();
    return strong;
  }
  static refrace::Payload& payload(const Strong& strong) { return *strong.node(); }
  static Strong alias(const Strong& strong) {
    if (strong.part() != &strong.node()->first) std::abort();
    return {strong, &strong.node()->second};
  }

  static Strong load(Slot& slot) {
    const Locked locked(slot.mutex);
    if (slot.value && mode("load_forgets_alias")) return {slot.value, &slot.value.node()->first};
    return slot.value;
  }
  static Strong exchange(Slot& slot, Strong value) {
    const Locked locked(slot.mutex);
    if (!mode("stores_then_allocates")) allocate();
    slot.value.swap(value);
    if (mode("stores_then_allocates")) allocate();
    return value;
  }
  static void store(Slot& slot, Strong value) { exchange(slot, std::move(value)); }

  static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) {
    if (mode("compares_then_stores")) return in_two_steps(slot, expected, std::move(desired));
    if (mode("strong_fails_spuriously") && fails_this_time(slot)) return false;
    Strong found;
    const Locked locked(slot.mutex);
    const bool equal = mode("compares_owners") ? slot.value.node() == expected.node()
                                               : slot.value.part() == expected.part();
    if (equal) {
      slot.value.swap(desired);
      if (mode("success_takes_expected")) expected.swap(found);
      return true;
    }
    found = slot.value;
    expected.swap(found);
    if (mode("drops_expected_under_lock")) found = Strong();
    return false;
  }

  static bool compare_exchange_weak(Slot& slot, Strong& expected, Strong desired) {
    if (fails_this_time(slot)) return false;
    if (!mode("weak_never_loads")) return compare_exchange(slot, expected, std::move(desired));
    Strong copy = expected;
    return compare_exchange(slot, copy, std::move(desired));
  }

 private:
  static bool fails_this_time(Slot& slot) {
    const Locked locked(slot.mutex);
    slot.failed_last = !slot.failed_last;
    return slot.failed_last;
  }

  static bool in_two_steps(Slot& slot, Strong& expected, Strong desired) {
    Strong found = load(slot);
    if (found.part() != expected.part()) {
      expected.swap(found);
      return false;
    }
    store(slot, std::move(desired));
    return true;
  }
};

}  // namespace

REFRACE_TARGET(Exchanging, "exchanging");
