// liburcu's `mb` flavour as it is installed: a slot that is read under RCU, and whose old reference
// the library's own thread drops after a grace period. That thread runs in liburcu-mb.so, so these
// executions have no race check.
#define _LGPL_SOURCE
#include <urcu/ref.h>
#include <urcu/urcu-mb.h>

#include <refrace/target.hpp>

namespace {

struct Node {
  explicit Node(refrace::Token token) : payload(token) { urcu_ref_init(&count); }
  urcu_ref count;
  refrace::Payload payload;
};

void ref(Node* node) { urcu_ref_get(&node->count); }
void unref(Node* node) {
  urcu_ref_put(&node->count, [](urcu_ref* count) { delete reinterpret_cast<Node*>(count); });
}

// One node may leave several slots at once, so it cannot be its own rcu_head.
struct Retired : rcu_head {
  Node* node;
};

void retire(Node* node) {
  urcu_mb_call_rcu(new Retired{{}, node}, [](rcu_head* head) {
    unref(static_cast<Retired*>(head)->node);
    delete static_cast<Retired*>(head);
  });
}

}  // namespace

struct CallRcu {
  using Strong = refrace::Handle<Node, ref, unref>;

  struct Thread {
    Thread() { urcu_mb_register_thread(); }
    ~Thread() { urcu_mb_unregister_thread(); }
  };

  struct Slot {
    ~Slot() { Strong::adopt(node); }
    Node* node = nullptr;
  };

  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
  static refrace::Payload& payload(const Strong& strong) { return strong->payload; }

  static Strong load(Slot& slot) {
    urcu_mb_read_lock();
    Strong found = Strong::retain(rcu_dereference(slot.node));
    urcu_mb_read_unlock();
    return found;
  }

  static void store(Slot& slot, Strong value) {
    if (Node* old = rcu_xchg_pointer(&slot.node, value.release())) retire(old);
  }
};
REFRACE_TARGET(CallRcu, "liburcu-call-rcu");
