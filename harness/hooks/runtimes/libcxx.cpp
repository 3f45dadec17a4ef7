// What libc++ synchronises inside its binary, where libstdc++ does so in its headers.
#include <climits>

#include "hooks/edges.hpp"
#include "hooks/named_hook.hpp"

namespace refrace {
namespace {

using detail::AtomicOperation;

// std::__shared_weak_count, or its base, which ends after `owners`. Both counts are less one.
struct SharedCount {
  struct Functions {
    void* destructors[2];
    void (*on_no_owner)(SharedCount*);
    void* get_deleter;
    void (*on_no_weak_owner)(SharedCount*);
  };

  const Functions* functions;
  long owners;
  long weak_owners;
};

// The library's functions for a future<void> lock, wait, and only then drop their reference to its
// state. With one more around the call, the drop that counts is ours.
class ExtraOwner {
 public:
  explicit ExtraOwner(SharedCount* state) : state_(state) {
    // Relaxed: the caller has a reference already.
    if (state_ != nullptr) __atomic_fetch_add(&state_->owners, 1, __ATOMIC_RELAXED);
  }
  ExtraOwner(const ExtraOwner&) = delete;
  ExtraOwner& operator=(const ExtraOwner&) = delete;

  ~ExtraOwner() {
    if (state_ == nullptr) return;
    announce_release(&state_->owners);
    // Acquire and release: pairs with the other drops.
    if (__atomic_fetch_sub(&state_->owners, 1, __ATOMIC_ACQ_REL) != 0) return;
    announce_acquire(&state_->owners);
    state_->functions->on_no_owner(state_);
  }

 private:
  SharedCount* state_;
};

// An atomic's wait and notify. The library's own wait gives up after 2 s and looks again, which
// would hide a missing notification. All atomics but those of `int` wait for this count to change.
constinit int notifications = 0;

int watch(Scheduler& scheduler) {
  scheduler.memory().fence(Order::SeqCst);
  scheduler.memory().consult(&notifications, false);
  return notifications;
}

void notify(Scheduler& scheduler, const volatile void* address, int most, void* pc) {
  scheduler.memory().fence(Order::SeqCst);
  scheduler.memory().consult(&notifications, true);
  notifications = (notifications + 1) & INT_MAX / 2;
  scheduler.wake(address, most);
  scheduler.observe({.act = Act::Wake, .address = address, .pc = pc});
}

void wait_while(Scheduler& scheduler, const volatile int& word, int old,
                const volatile void* address, void* pc) {
  scheduler.memory().consult(&word, false);
  if (word == old) scheduler.block({address, pc});
  scheduler.memory().fence(Order::SeqCst);
}

}  // namespace

// __shared_weak_count::__release_weak(), with the library's own orders.
REFRACE_RUNTIME_HOOK(void, _ZNSt3__119__shared_weak_count14__release_weakEv,
                     (SharedCount * count)) {
  void* pc = REFRACE_CALLER;
  if (update_atomically(&count->weak_owners, AtomicOperation::Load, 0L, Order::Acquire, pc) == 0 ||
      update_atomically(&count->weak_owners, AtomicOperation::Sub, 1L, Order::AcqRel, pc) == 0) {
    count->functions->on_no_weak_owner(count);
  }
}

// __shared_weak_count::lock().
REFRACE_RUNTIME_HOOK(SharedCount*, _ZNSt3__119__shared_weak_count4lockEv, (SharedCount * count)) {
  void* pc = REFRACE_CALLER;
  for (long seen = update_atomically(&count->owners, AtomicOperation::Load, 0L, Order::SeqCst, pc);
       seen != -1;) {
    const long expected = seen;
    seen = update_atomically(&count->owners, AtomicOperation::CompareExchange, expected + 1,
                             Order::SeqCst, pc, expected);
    if (seen == expected) return count;
  }
  return nullptr;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define REFRACE_FUTURE_HOOK(name)                           \
  REFRACE_RUNTIME_HOOK(void, name, (SharedCount * *self)) { \
    const ExtraOwner owner(*self);                          \
    REFRACE_REAL(name)(self);                               \
  }
#define REFRACE_NOTIFY_HOOK(name, most)                              \
  REFRACE_RUNTIME_HOOK(void, name, (const volatile void* address)) { \
    Scheduler* scheduler = before_synchronising();                   \
    if (scheduler == nullptr) return REFRACE_REAL(name)(address);    \
    notify(*scheduler, address, most, REFRACE_CALLER);               \
  }
#define REFRACE_WAIT_HOOK(name, word)                                        \
  REFRACE_RUNTIME_HOOK(void, name, (const volatile int* address, int old)) { \
    Scheduler* scheduler = before_synchronising();                           \
    if (scheduler == nullptr) return REFRACE_REAL(name)(address, old);       \
    wait_while(*scheduler, word, old, address, REFRACE_CALLER);              \
  }
// NOLINTEND(bugprone-macro-parentheses)

REFRACE_FUTURE_HOOK(_ZNSt3__17promiseIvED1Ev)
REFRACE_FUTURE_HOOK(_ZNSt3__17promiseIvED2Ev)
REFRACE_FUTURE_HOOK(_ZNSt3__16futureIvED1Ev)
REFRACE_FUTURE_HOOK(_ZNSt3__16futureIvED2Ev)
REFRACE_FUTURE_HOOK(_ZNSt3__16futureIvE3getEv)
REFRACE_FUTURE_HOOK(_ZNSt3__113shared_futureIvED1Ev)
REFRACE_FUTURE_HOOK(_ZNSt3__113shared_futureIvED2Ev)

REFRACE_RUNTIME_HOOK(void*, _ZNSt3__113shared_futureIvEaSERKS1_,
                     (SharedCount * *self, const void* other)) {
  const ExtraOwner owner(*self);
  return REFRACE_REAL(_ZNSt3__113shared_futureIvEaSERKS1_)(self, other);
}

REFRACE_NOTIFY_HOOK(_ZNSt3__123__cxx_atomic_notify_oneEPVKv, INT_MAX)
REFRACE_NOTIFY_HOOK(_ZNSt3__123__cxx_atomic_notify_allEPVKv, INT_MAX)
REFRACE_WAIT_HOOK(_ZNSt3__120__libcpp_atomic_waitEPVKvi, notifications)
REFRACE_NOTIFY_HOOK(
    _ZNSt3__123__cxx_atomic_notify_oneEPVKNS_17__cxx_atomic_implIiNS_22__cxx_atomic_base_implIiEEEE,
    1)
REFRACE_NOTIFY_HOOK(
    _ZNSt3__123__cxx_atomic_notify_allEPVKNS_17__cxx_atomic_implIiNS_22__cxx_atomic_base_implIiEEEE,
    INT_MAX)
REFRACE_WAIT_HOOK(
    _ZNSt3__120__libcpp_atomic_waitEPVKNS_17__cxx_atomic_implIiNS_22__cxx_atomic_base_implIiEEEEi,
    *address)

REFRACE_RUNTIME_HOOK(int, _ZNSt3__123__libcpp_atomic_monitorEPVKv, (const volatile void* address)) {
  Scheduler* scheduler = current_scheduler();
  return scheduler != nullptr ? watch(*scheduler)
                              : REFRACE_REAL(_ZNSt3__123__libcpp_atomic_monitorEPVKv)(address);
}

// Returns whether this is the last to arrive at a std::barrier, who then lets the others go.
REFRACE_RUNTIME_HOOK(bool,
                     _ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh,
                     (void* barrier, unsigned char phase)) {
  Scheduler* scheduler = before_synchronising();
  announce_release(barrier);
  const bool is_last = REFRACE_REAL(
      _ZNSt3__131__arrive_barrier_algorithm_baseEPNS_24__barrier_algorithm_baseEh)(barrier, phase);
  if (is_last) announce_acquire(barrier);
  if (scheduler != nullptr) {
    scheduler->observe({.act = Act::Barrier, .address = barrier, .pc = REFRACE_CALLER});
  }
  return is_last;
}

}  // namespace refrace
