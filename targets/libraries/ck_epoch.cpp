// Concurrency Kit: a slot that is read in an epoch section, and a count of ck_pr's.
#include <refrace/target.hpp>

#include "ck_epoch_slot.h"

struct CkEpoch {
  struct Node : counted {
    explicit Node(refrace::Token token) : counted{1}, payload(token) {}
    refrace::Payload payload;
  };

  static void unref(Node* node) {
    if (counted_remove_owner(node)) delete node;
  }
  using Strong = refrace::Handle<Node, counted_add_owner, unref>;
  static Strong adopt(counted* owned) { return Strong(static_cast<Node*>(owned)); }

  struct Thread {
    Thread() { reader_join(); }
    ~Thread() { reader_leave(); }
  };

  struct Slot {
    ~Slot() { adopt(node); }
    counted* node = nullptr;
  };

  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
  static refrace::Payload& payload(const Strong& strong) { return strong->payload; }

  struct Guard {
    explicit Guard(Slot& slot) : node(static_cast<Node*>(slot_protect(&slot.node))) {}
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() { end_section(); }
    Node* node;
  };
  static constexpr int max_guards = 2;
  static Guard protect(Slot& slot) { return Guard(slot); }
  static refrace::Payload* guarded(const Guard& guard) {
    return guard.node != nullptr ? &guard.node->payload : nullptr;
  }
  // A writer keeps the slot's reference until the section has ended.
  static Strong promote(const Guard& guard) { return Strong::retain(guard.node); }

  static Strong load(Slot& slot) { return adopt(slot_load(&slot.node)); }
  static Strong exchange(Slot& slot, Strong value) {
    return adopt(slot_exchange(&slot.node, value.release()));
  }
  static void store(Slot& slot, Strong value) { exchange(slot, std::move(value)); }
  static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) {
    Strong found = adopt(slot_compare_exchange(&slot.node, expected.get(), desired.get()));
    const bool stored = found.get() == expected.get();
    if (stored) desired.release();
    expected = std::move(found);
    return stored;
  }
};
REFRACE_TARGET(CkEpoch, "ck-epoch");
