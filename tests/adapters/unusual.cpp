// Correct libraries that break the usual expectations. -DADAPTER=Name picks one. Each has a base
// that lacks the member which explains it.
#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "intrusive.hpp"

struct Atomic {
  std::atomic<int> owners = 1;
};
struct Node : Atomic, refrace::Payload {
  explicit Node(refrace::Token token) : Payload(token) {}
};
inline void retain(Node* node) { ++node->owners; }

// Each thread keeps the objects that it released last. It must be registered, after the process.
struct Retiring {
  static inline bool started = false;
  static inline thread_local std::vector<Node*>* retired = nullptr;
  struct Process {
    Process() { started = true; }
  };
  struct Thread {
    Thread() { retired = started ? &list : nullptr; }
    ~Thread() { retired = nullptr; }
    std::vector<Node*> list;
  };
  static void release(Node* node) {
    if (--node->owners == 0) retired->push_back(node);
  }
  using Strong = refrace::Handle<Node, retain, release>;
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};
struct Collecting : Retiring {
  static void collect() {
    for (Node* node : std::exchange(*retired, {})) delete node;
  }
};

// An object dies only when the next one is released, perhaps by a later program.
struct Late {
  static inline std::atomic<Node*> pending = nullptr;
  static void release(Node* node) {
    if (--node->owners == 0) delete pending.exchange(node);
  }
  using Strong = refrace::Handle<Node, retain, release>;
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};
struct Deferred : Late {
  static constexpr bool deferred = true;
};

// Upgrades fail after the last strong handle, and the destructor waits for the last weak one.
struct Lingering {
  using Strong = std::shared_ptr<refrace::Payload>;
  struct Weak {
    Weak(std::weak_ptr<refrace::Payload> life, Strong storage)
        : life(std::move(life)), storage(std::move(storage)) {}
    std::weak_ptr<refrace::Payload> life;
    Strong storage;
  };
  struct Keeper {
    void operator()(refrace::Payload* /*payload*/) { storage.reset(); }
    Strong storage;
  };
  static Strong make(refrace::Token token) {
    const auto storage = std::make_shared<refrace::Payload>(token);
    return {storage.get(), Keeper{storage}};
  }
  static Weak empty_weak() { return {{}, {}}; }
  static Weak downgrade(const Strong& strong) {
    return {strong, std::get_deleter<Keeper>(strong)->storage};
  }
  static Strong upgrade(const Weak& weak) { return weak.life.lock(); }
  static bool sole_strong(const Strong& strong) {
    return mode("always_sole") || strong.use_count() == 1;
  }
};
struct Keeping : Lingering {
  static constexpr bool weak_keeps_payload = true;
};

// The pass reads no assembly outside functions.
asm(R"(
  .pushsection .text
unseen_add:
  movl %esi, %eax
  lock xaddl %eax, (%rdi)
  addl %esi, %eax
  ret
  .popsection
)");
extern "C" int unseen_add(int* count, int by);

struct Unseen {
  struct Count {
    void add() { unseen_add(&owners, 1); }
    bool remove() { return unseen_add(&owners, -1) == 0; }
    int owners = 1;
  };
  using Strong = Intrusive<Count>::Strong;
  static Strong make(refrace::Token token) { return Intrusive<Count>::make(token); }
};
// One atomic that is seen, but is not the count.
struct Tallied : Unseen {
  struct TalliedCount : Count {
    static inline std::atomic<int> alive = 0;
    TalliedCount() { ++alive; }
    // Relaxed: a statistic, which orders nothing.
    ~TalliedCount() { alive.fetch_sub(1, std::memory_order_relaxed); }
  };
  using Strong = Intrusive<TalliedCount>::Strong;
  static Strong make(refrace::Token token) { return Intrusive<TalliedCount>::make(token); }
};
struct Prebuilt : Unseen {
  static constexpr bool prebuilt = true;
};

#ifndef ADAPTER
#define ADAPTER Collecting
#endif
REFRACE_TARGET(ADAPTER, "unusual");
