// A `deferred` library that frees in batches of BATCH. MODE picks another design, or a leak.
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "../adapters/intrusive.hpp"

// The pass reads no assembly outside functions.
asm(R"(
  .pushsection .text
unseen_increment:
  lock incl (%rdi)
  ret
  .popsection
)");
extern "C" void unseen_increment(std::atomic<int>* count);

namespace {

const std::size_t kBatch = [] {
  const char* given = std::getenv("BATCH");
  return given != nullptr ? std::strtoul(given, nullptr, 10) : 64;
}();

bool frees_at_shutdown() { return std::getenv("AT_SHUTDOWN") != nullptr; }

void* new_block(std::size_t size) {
  void* block = std::memset(std::malloc(size), 1, size);
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

// Sequentially consistent throughout.
struct Node : refrace::Payload {
  using Payload::Payload;
  ~Node() { std::free(buffer); }
  std::atomic<int> owners = 1;
  void* buffer = new_block(std::getenv("LARGE") != nullptr ? 1 << 20 : 8);
};

using Nodes = std::vector<Node*>;

// A destructor may retire more.
void free_all(Nodes& nodes) {
  while (!nodes.empty()) {
    for (Node* node : std::exchange(nodes, {})) delete node;
  }
}

std::mutex mutex;
Nodes& shared = *new Nodes;

struct Local {
  Nodes nodes;
  ~Local() {
    if (!mode("forgets-at-exit")) free_all(nodes);
  }
};
thread_local Local local;

// A thread takes over the list of one that has exited, as with the records of hazard pointers.
std::vector<Nodes*>& unowned_lists = *new std::vector<Nodes*>;

struct Adopted {
  Adopted() {
    const std::lock_guard lock(mutex);
    if (unowned_lists.empty()) unowned_lists.push_back(new Nodes);
    nodes = unowned_lists.back();
    unowned_lists.pop_back();
  }
  ~Adopted() {
    const std::lock_guard lock(mutex);
    unowned_lists.push_back(nodes);
  }
  Nodes* nodes;
};

void retire(Node* node) {
  if (mode("adopts-lists")) {
    thread_local const Adopted adopted;
    adopted.nodes->push_back(node);
    if (adopted.nodes->size() >= kBatch) free_all(*adopted.nodes);
    return;
  }
  if (mode("per-thread") || mode("at-exit") || mode("forgets-at-exit")) {
    local.nodes.push_back(node);
    if (local.nodes.size() >= kBatch && !mode("at-exit")) free_all(local.nodes);
    return;
  }
  Nodes batch;
  {
    const std::lock_guard lock(mutex);
    shared.push_back(node);
    if (shared.size() >= kBatch && !mode("never") && !frees_at_shutdown()) batch.swap(shared);
  }
  if (mode("skips-one") && !batch.empty()) batch.pop_back();
  free_all(batch);
}

void retain(Node* node) {
  if (mode("unseen-retain")) return unseen_increment(&node->owners);
  ++node->owners;
}

void release(Node* node) {
  // Two last owners may each leave it to the other.
  if (mode("loses-in-a-race") && node->owners > 1) {
    --node->owners;
  } else if (--node->owners == 0) {
    if (mode("leaks-blocks")) new_block(1);
    retire(node);
  }
}

struct Reclaimer {
  static constexpr bool deferred = true;
  struct Process {
    ~Process() {
      if (frees_at_shutdown()) free_all(shared);
    }
  };
  using Strong = refrace::Handle<Node, retain, release>;
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};

}  // namespace

REFRACE_TARGET(Reclaimer, "reclaimer");
