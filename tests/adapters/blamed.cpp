// A pointer with a slot, built on the standard library's wrappers. MODE switches on one bug, and
// the comments in brackets name the lines that reports must point at.
#include <atomic>
#include <cassert>
#include <memory>
#include <mutex>
#include <vector>

#include "intrusive.hpp"

namespace {

thread_local std::atomic<int> copies_here = 0;
std::atomic<int> loads = 0;
void* volatile kept = nullptr;

struct Node : refrace::Payload {  // [destroy]
  using Payload::Payload;
  std::atomic<int> owners = 1;
  std::vector<int> notes;
};

void retain(Node* node) {
  ++copies_here;
  const int before = node->owners++;                                  // [retain]
  assert(!mode("assert") || before < 300);                            // [assert]
  if (mode("race")) node->notes.assign(1, before);                    // [race]
  if (mode("leak-block")) kept = std::make_unique<long>().release();  // [lose]
  if (mode("leak-object")) ++node->owners;
  if (mode("exit")) std::exit(1);  // [exit]
}

void release(Node* node) {
  const int left = --node->owners;  // [release]
  if (left > (mode("early") ? 1 : 0)) return;
  const std::unique_ptr<Node> last(node);
  if (mode("double-free")) {
    kept = std::malloc(8);
    std::free(kept);
    std::free(kept);  // [free again]
  }
}

struct Blamed {
  using Strong = refrace::Handle<Node, retain, release>;
  struct Slot {
    std::mutex mutex;
    std::atomic<bool> busy = false;
    Strong value;
  };

  static Strong make(refrace::Token token) {
    return Strong(new Node(token));  // [make]
  }

  static Strong load(Slot& slot) {
    ++loads;                                                          // [count loads]
    std::unique_lock lock(slot.mutex);                                // [lock]
    if (mode("deadlock")) slot.mutex.lock();                          // [lock again]
    while (mode("livelock") && !slot.busy.exchange(false)) continue;  // [spin]
    Node* const node = slot.value.get();
    if (mode("late-retain")) lock.unlock();
    return Strong::retain(node);
  }

  static void store(Slot& slot, Strong value) {
    const std::lock_guard lock(slot.mutex);
    std::swap(slot.value, value);
  }

  static long use_count(const Strong& strong) {
    if (mode("constant")) return 9;
    return strong->owners + (mode("miscount") ? 1 : 0);  // [use_count]
  }
};

}  // namespace

REFRACE_TARGET(Blamed, "blamed");
