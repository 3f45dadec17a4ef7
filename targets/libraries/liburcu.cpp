// liburcu's `mb` flavour: a slot that is read under RCU, and a urcu_ref. All that a reader runs is
// the library's inline code. Its grace period is compiled into liburcu-mb.so, where refrace could
// not look for races, so this has one of its own over the same counters.
#define _LGPL_SOURCE
#include <urcu/ref.h>
#include <urcu/urcu-mb.h>

#include <mutex>
#include <refrace/target.hpp>

namespace {

class Readers {
 public:
  void add(urcu_reader& reader) {
    const std::lock_guard lock(mutex_);
    cds_list_add(&reader.node, &list_);
  }

  void remove(urcu_reader& reader) {
    const std::lock_guard lock(mutex_);
    cds_list_del(&reader.node);
  }

  // Two phases, since a reader may be about to announce the one that it read before the first.
  void synchronize() {
    const std::lock_guard lock(mutex_);
    begin_phase();
    begin_phase();
  }

 private:
  void begin_phase() {
    CMM_ACCESS_ONCE(urcu_mb_gp.ctr) = urcu_mb_gp.ctr ^ URCU_GP_CTR_PHASE;
    // Pairs with the fence of read_lock: either it sees the slot as it is now, or we see it
    // reading.
    cmm_smp_mb();
    for (cds_list_head* node = list_.next; node != &list_; node = node->next) {
      urcu_reader* reader = cds_list_entry(node, urcu_reader, node);
      while (urcu_common_reader_state(&urcu_mb_gp, &reader->ctr) == URCU_READER_ACTIVE_OLD) {
        caa_cpu_relax();
      }
    }
  }

  std::mutex mutex_;
  cds_list_head list_{&list_, &list_};
};

Readers readers;

struct ReadSection {
  ReadSection() { urcu_mb_read_lock(); }
  ReadSection(const ReadSection&) = delete;
  ReadSection& operator=(const ReadSection&) = delete;
  ~ReadSection() { urcu_mb_read_unlock(); }
};

struct Node {
  explicit Node(refrace::Token token) : payload(token) { urcu_ref_init(&count); }
  urcu_ref count;
  refrace::Payload payload;
};

void ref(Node* node) { urcu_ref_get(&node->count); }
void unref(Node* node) {
  urcu_ref_put(&node->count, [](urcu_ref* count) { delete reinterpret_cast<Node*>(count); });
}

}  // namespace

struct Liburcu {
  using Strong = refrace::Handle<Node, ref, unref>;

  struct Thread {
    Thread() { readers.add(URCU_TLS(urcu_mb_reader)); }
    ~Thread() { readers.remove(URCU_TLS(urcu_mb_reader)); }
  };

  struct Slot {
    ~Slot() { Strong::adopt(node); }
    Node* node = nullptr;
  };

  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
  static refrace::Payload& payload(const Strong& strong) { return strong->payload; }

  struct Guard {
    explicit Guard(Slot& slot) : node(rcu_dereference(slot.node)) {}
    ReadSection section;
    Node* node;
  };
  static constexpr int max_guards = 2;  // sections nest
  static Guard protect(Slot& slot) { return Guard(slot); }
  static refrace::Payload* guarded(const Guard& guard) {
    return guard.node != nullptr ? &guard.node->payload : nullptr;
  }
  static Strong promote(const Guard& guard) {
    return Strong(urcu_ref_get_unless_zero(&guard.node->count) ? guard.node : nullptr);
  }

  static Strong load(Slot& slot) { return Strong::retain(protect(slot).node); }

  // The slot's reference lasts until no reader can be about to take another from it.
  static Strong exchange(Slot& slot, Strong value) {
    Strong old(rcu_xchg_pointer(&slot.node, value.release()));
    if (old) readers.synchronize();
    return old;
  }

  static void store(Slot& slot, Strong value) { exchange(slot, std::move(value)); }

  static bool compare_exchange(Slot& slot, Strong& expected, Strong desired) {
    Strong found;
    {
      const ReadSection section;
      found = Strong::retain(rcu_cmpxchg_pointer(&slot.node, expected.get(), desired.get()));
    }
    if (found.get() != expected.get()) {
      expected = std::move(found);
      return false;
    }
    desired.release();
    const Strong old = Strong::adopt(found.get());
    if (old) readers.synchronize();
    return true;
  }
};
REFRACE_TARGET(Liburcu, "liburcu");
