// The compiler's ThreadSanitizer pass turns every atomic operation into a call to one of these.
// Under `race` each goes on to TSan's own, which the build has renamed; under `memory` it does the
// work itself.
#include <cstdint>

#include "hooks/hook.hpp"
#include "hooks/order_filter.hpp"
#include "sched/sanitizer.hpp"

namespace refrace {

constinit Order (*order_filter)(void* pc, Use use, Order order) = nullptr;

namespace {

template <class T>
struct Request {
  Act act;
  volatile T* address;
  T operand;
  T expected;
  Order order;
  Order failure_order;
  // TSan's function for it. A store has the exchange: see with_tsan().
  T (*real)(const Request&, Order order);
};

// Compilers add flags, for lock elision and the like, above the order itself.
Order order_from(int argument) { return static_cast<Order>(argument & 7); }

Order filtered(void* pc, Use use, Order order) {
  return order == Order::Relaxed ? order : order_filter(pc, use, order);
}

Use use_of(Act act) {
  return act == Act::Load ? Use::Load : act == Act::Store ? Use::Store : Use::Update;
}

template <class T>
T updated(const Request<T>& request, T old) {
  switch (request.act) {
    case Act::Load:
      return old;
    case Act::FetchAdd:
      return old + request.operand;
    case Act::FetchSub:
      return old - request.operand;
    case Act::FetchAnd:
      return old & request.operand;
    case Act::FetchOr:
      return old | request.operand;
    case Act::FetchXor:
      return old ^ request.operand;
    case Act::FetchNand:
      return ~(old & request.operand);
    case Act::Cas:
      return old == request.expected ? request.operand : old;
    default:
      return request.operand;
  }
}

// Every order is served by the strongest, so these have no partners of their own.
template <class T>
[[gnu::always_inline]] inline T without_tsan(const Request<T>& request, bool alone) {
  if (alone) {
    const T old = *request.address;
    if (request.act != Act::Load) *request.address = updated(request, old);
    return old;
  }
  if constexpr (sizeof(T) <= sizeof(void*)) {
    if (request.act == Act::Load) return __atomic_load_n(request.address, __ATOMIC_SEQ_CST);
  }
  for (T old = *request.address;;) {
    const T seen = __sync_val_compare_and_swap(request.address, old, updated(request, old));
    if (seen == old) return old;
    old = seen;
  }
}

template <class T>
[[gnu::always_inline]] inline T with_tsan(const Request<T>& request, void* pc) {
  FenceModel& fences = this_thread.fences;
  Order order = request.act == Act::Load ? request.order : fences.order_of_write(request.order);
  // TSan's store would wipe what earlier writes released, which a reader that has yet to reach its
  // acquire fence is owed. Its exchange keeps that.
  if (request.act == Act::Store) order = releases(order) ? Order::Release : Order::Relaxed;
  // So that a report shows the target's line, and not only its callers.
  __tsan_func_entry(pc);
  const T old = request.real(request, order);
  __tsan_func_exit();
  if (request.act != Act::Store) {
    const bool failed = request.act == Act::Cas && old != request.expected;
    fences.note_read(request.address, failed ? request.failure_order : request.order);
  }
  return old;
}

// A load, or a compare-exchange that fails, may see an old value. Returns whether this one does.
template <class T>
bool reads_old_value(Scheduler& scheduler, const Request<T>& request, Access& access) {
  const bool is_cas = request.act == Act::Cas;
  Access load = access;
  if (is_cas) load.act = Act::FailedCas, load.order = request.failure_order;
  const auto& older =
      scheduler.weak_memory()->older_values(this_thread.scheduled->id, load, *request.address);
  load.age = scheduler.choose_value(Decision::Kind::Stale, older.size() + 1);
  if (load.age == 0) return false;
  load.before = load.after = older[load.age - 1];
  // It cannot fail on the value that it expects, and to succeed it must see the newest.
  if (is_cas && load.before == request.expected) return false;
  access = load;
  return true;
}

template <class T>
[[gnu::always_inline]] inline T perform(Request<T> request, void* pc) {
  Scheduler* scheduler = before_synchronising();
  if (order_filter != nullptr && scheduler != nullptr) [[unlikely]] {
    request.order = filtered(pc, use_of(request.act), request.order);
    request.failure_order = filtered(pc, Use::Load, request.failure_order);
  }
  sanitizer::check_access(request.address, sizeof(T), request.act != Act::Load, pc);
  Access access{.act = request.act,
                .order = request.order,
                .size = sizeof(T),
                .address = request.address,
                .pc = pc};
  const bool may_be_old = scheduler != nullptr && scheduler->weak_memory() != nullptr &&
                          (request.act == Act::Load || request.act == Act::Cas);
  if (!may_be_old || !reads_old_value(*scheduler, request, access)) {
    const T old = sanitizer::detects_races() ? with_tsan(request, pc)
                                             : without_tsan(request, scheduler != nullptr);
    access.before = old;
    access.after = updated(request, old);
    if (request.act == Act::Cas && old != request.expected) {
      access.act = Act::FailedCas;
      access.order = request.failure_order;
    }
  }
  if (scheduler != nullptr) scheduler->observe(access);
  return static_cast<T>(access.before);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types
#define REFRACE_UPDATE_HOOK(bits, T, name, real_name, act)                               \
  extern "C" [[gnu::weak]] T real__tsan_atomic##bits##_##real_name(volatile T*, T, int); \
  extern "C" T __tsan_atomic##bits##_##name(volatile T* address, T operand, int order) { \
    return perform<T>({act, address, operand, 0, order_from(order), Order::Relaxed,      \
                       [](const Request<T>& request, Order as) {                         \
                         return real__tsan_atomic##bits##_##real_name(                   \
                             request.address, request.operand, static_cast<int>(as));    \
                       }},                                                               \
                      REFRACE_CALLER);                                                   \
  }

#define REFRACE_ATOMIC_HOOKS(bits, T)                                                              \
  REFRACE_UPDATE_HOOK(bits, T, store, exchange, Act::Store)                                        \
  REFRACE_UPDATE_HOOK(bits, T, exchange, exchange, Act::Exchange)                                  \
  REFRACE_UPDATE_HOOK(bits, T, fetch_add, fetch_add, Act::FetchAdd)                                \
  REFRACE_UPDATE_HOOK(bits, T, fetch_sub, fetch_sub, Act::FetchSub)                                \
  REFRACE_UPDATE_HOOK(bits, T, fetch_and, fetch_and, Act::FetchAnd)                                \
  REFRACE_UPDATE_HOOK(bits, T, fetch_or, fetch_or, Act::FetchOr)                                   \
  REFRACE_UPDATE_HOOK(bits, T, fetch_xor, fetch_xor, Act::FetchXor)                                \
  REFRACE_UPDATE_HOOK(bits, T, fetch_nand, fetch_nand, Act::FetchNand)                             \
  extern "C" [[gnu::weak]] T real__tsan_atomic##bits##_load(volatile T*, int);                     \
  extern "C"                                                                                       \
      [[gnu::weak]] T real__tsan_atomic##bits##_compare_exchange_val(volatile T*, T, T, int, int); \
  extern "C" T __tsan_atomic##bits##_load(volatile T* address, int order) {                        \
    return perform<T>({Act::Load, address, 0, 0, order_from(order), Order::Relaxed,                \
                       [](const Request<T>& request, Order as) {                                   \
                         return real__tsan_atomic##bits##_load(request.address,                    \
                                                               static_cast<int>(as));              \
                       }},                                                                         \
                      REFRACE_CALLER);                                                             \
  }                                                                                                \
  [[gnu::always_inline]] static inline T compare_exchange(                                         \
      volatile T* address, T expected, T desired, int order, int failure_order, void* pc) {        \
    return perform<T>(                                                                             \
        {Act::Cas, address, desired, expected, order_from(order), order_from(failure_order),       \
         [](const Request<T>& request, Order as) {                                                 \
           return real__tsan_atomic##bits##_compare_exchange_val(                                  \
               request.address, request.expected, request.operand, static_cast<int>(as),           \
               static_cast<int>(request.failure_order));                                           \
         }},                                                                                       \
        pc);                                                                                       \
  }                                                                                                \
  extern "C" T __tsan_atomic##bits##_compare_exchange_val(volatile T* address, T expected,         \
                                                          T desired, int order, int failure) {     \
    return compare_exchange(address, expected, desired, order, failure, REFRACE_CALLER);           \
  }                                                                                                \
  /* GCC calls the next two. */                                                                    \
  extern "C" int __tsan_atomic##bits##_compare_exchange_strong(                                    \
      volatile T* address, T* expected, T desired, int order, int failure) {                       \
    const T old = compare_exchange(address, *expected, desired, order, failure, REFRACE_CALLER);   \
    return std::exchange(*expected, old) == old ? 1 : 0;                                           \
  }                                                                                                \
  extern "C" [[gnu::alias("__tsan_atomic" #bits "_compare_exchange_strong")]] int                  \
      __tsan_atomic##bits##_compare_exchange_weak(volatile T*, T*, T, int, int);
// NOLINTEND(bugprone-macro-parentheses)

REFRACE_ATOMIC_HOOKS(8, std::uint8_t)
REFRACE_ATOMIC_HOOKS(16, std::uint16_t)
REFRACE_ATOMIC_HOOKS(32, std::uint32_t)
REFRACE_ATOMIC_HOOKS(64, std::uint64_t)
REFRACE_ATOMIC_HOOKS(128, Word128)

extern "C" void __tsan_atomic_thread_fence(int argument) {
  Order order = order_from(argument);
  Scheduler* scheduler = before_synchronising();
  if (order_filter != nullptr && scheduler != nullptr) [[unlikely]] {
    order = filtered(REFRACE_CALLER, Use::Fence, order);
  }
  // The strongest, for threads that run in parallel.
  if (scheduler == nullptr) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (sanitizer::detects_races()) this_thread.fences.fence(order);
  if (scheduler != nullptr)
    scheduler->observe({.act = Act::Fence, .order = order, .pc = REFRACE_CALLER});
}

// The call is itself a barrier to the compiler, which is all that this fence is.
extern "C" void __tsan_atomic_signal_fence(int) {}

// Called by spurious_cas.h before a weak compare-exchange, which the compiler's pass would pass to
// us as a strong one.
extern "C" int refrace_fails_spuriously() {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || scheduler->weak_memory() == nullptr ||
      scheduler->choose_value(Decision::Kind::Fail, 2) == 0) {
    return 0;
  }
  scheduler->observe({.act = Act::SpuriousFailure, .pc = REFRACE_CALLER});
  return 1;
}

// Instrumented code calls this first. TSan's own takes its place under `race`.
extern "C" [[gnu::weak]] void __tsan_init() {}

}  // namespace refrace
