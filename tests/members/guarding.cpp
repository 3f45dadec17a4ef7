// A pointer whose objects die once they have no owner and no guard is held, which may be within a
// guard's destructor. It aborts where refrace breaks a promise about guards, and is correct unless
// MODE names a fault.
#include <pthread.h>

#include "../adapters/intrusive.hpp"

#ifndef WRITES_UNDER_GUARD
#define WRITES_UNDER_GUARD false
#endif

namespace {

constexpr int kMostGuards = 2;
thread_local int guards_of_this_thread = 0;

void require(bool promised) {
  if (!promised) std::abort();
}

void begin_write() { require(WRITES_UNDER_GUARD || guards_of_this_thread == 0); }

struct Node : refrace::Payload {
  using Payload::Payload;
  int owners = 1;
  Node* next_retired = nullptr;
};

// It guards the two below, and every count and slot.
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
int guards = 0;
Node* retired = nullptr;

template <class Body>
auto locked(Body body) {
  pthread_mutex_lock(&mutex);
  const auto result = body();
  pthread_mutex_unlock(&mutex);
  return result;
}

void reclaim(int despite_guards) {
  Node* node =
      locked([=] { return guards <= despite_guards ? std::exchange(retired, nullptr) : nullptr; });
  while (node != nullptr) delete std::exchange(node, node->next_retired);
}

void retain(Node* node) {
  locked([=] { return ++node->owners; });
}

void release(Node* node) {
  begin_write();
  locked([=] {
    if (--node->owners == 0) node->next_retired = std::exchange(retired, node);
    return 0;
  });
  reclaim(mode("overlooks_a_guard") ? 1 : 0);
}

struct Guarding {
  using Strong = refrace::Handle<Node, retain, release>;
  struct Slot {
    ~Slot() { Strong::adopt(node); }
    Node* node = nullptr;
  };

  class Guard {
   public:
    explicit Guard(Slot& slot) : depth_(++guards_of_this_thread) {
      require(depth_ <= kMostGuards);
      if (mode("reads_before_announcing")) node_ = locked([&] { return slot.node; });
      locked([] { return ++guards; });
      if (!mode("reads_before_announcing")) node_ = locked([&] { return slot.node; });
      if (mode("protects_nothing_when_nested") && depth_ > 1) node_ = nullptr;
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      require(depth_ == guards_of_this_thread);
      locked([] { return --guards; });
      if (!mode("last_guard_frees_nothing")) reclaim(0);
      --guards_of_this_thread;
    }
    Node* node() const { return node_; }

   private:
    int depth_;
    Node* node_ = nullptr;
  };
  static constexpr int max_guards = kMostGuards;
  static constexpr bool writes_under_guard = WRITES_UNDER_GUARD;

  static Strong make(refrace::Token token) {
    begin_write();
    return Strong(new Node(token));
  }
  static bool unique(Strong& strong) {
    return locked([&] { return strong->owners == 1; });
  }

  static Strong load(Slot& slot) {
    begin_write();
    return Strong(locked([&] {
      if (slot.node != nullptr) ++slot.node->owners;
      return slot.node;
    }));
  }
  static void store(Slot& slot, Strong value) {
    begin_write();
    Strong::adopt(locked([&] { return std::exchange(slot.node, value.release()); }));
  }

  static Guard protect(Slot& slot) { return Guard(slot); }
  static refrace::Payload* guarded(const Guard& guard) { return guard.node(); }
  static Strong promote(const Guard& guard) {
    const int too_few = mode("promote_revives") ? -1 : mode("promote_gives_up") ? 1 : 0;
    return Strong(locked([&]() -> Node* {
      if (guard.node()->owners <= too_few) return nullptr;
      ++guard.node()->owners;
      return guard.node();
    }));
  }
};

}  // namespace

REFRACE_TARGET(Guarding, "guarding");
