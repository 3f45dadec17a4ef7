// The compiler pass turns every atomic access and fence into a call to one of these. Under `race`
// each goes on to TSan; otherwise it does the work itself.
#include "hooks/atomics.hpp"

#include <array>
#include <cstdint>

#include "hooks/order_filter.hpp"
#include "hooks/tsan_atomics.hpp"
#include "hooks/unseen_code.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {

constinit Order (*order_filter)(void* pc, Use use, Order order) = nullptr;

namespace {

using Operation = detail::AtomicOperation;

Act act_of(Operation operation) {
  using enum Act;
  constexpr std::array kActs = {Load,    Store,    Exchange,  FetchAdd, FetchSub, FetchAnd,
                                FetchOr, FetchXor, FetchNand, Cas,      Update,   Update};
  return kActs[static_cast<std::size_t>(operation)];
}

template <class T>
T updated(Act act, T old, T operand) {
  switch (act) {
    case Act::FetchAdd:
      return old + operand;
    case Act::FetchSub:
      return old - operand;
    case Act::FetchAnd:
      return old & operand;
    case Act::FetchOr:
      return old | operand;
    case Act::FetchXor:
      return old ^ operand;
    case Act::FetchNand:
      return ~(old & operand);
    default:
      return operand;
  }
}

// The target may give any address, and x86 takes it.
template <class T>
T peek(const volatile T* address) {
  T value;
  __builtin_memcpy(&value, const_cast<const T*>(address), sizeof value);
  return value;
}

// Each of the next three returns the value that the access found.

template <class T>
[[gnu::always_inline]] inline T access_alone(const AtomicRequest& request, volatile T* address,
                                             T operand) {
  const T old = peek(address);
  if (request.writes_over(old)) {
    const T value = updated(request.access.act, old, operand);
    __builtin_memcpy(const_cast<T*>(address), &value, sizeof value);
  }
  return old;
}

// Every order is served by the strongest, so these have no partners of their own.
template <class T>
T access_in_parallel(const AtomicRequest& request, volatile T* address, T operand) {
  if constexpr (sizeof(T) <= sizeof(void*)) {
    if (request.access.act == Act::Load) return __atomic_load_n(address, __ATOMIC_SEQ_CST);
  }
  for (T old = peek(address);;) {
    const T value = request.writes_over(old) ? updated(request.access.act, old, operand) : old;
    const T seen = __sync_val_compare_and_swap(address, old, value);
    if (seen == old) return old;
    old = seen;
  }
}

// TSan takes its own compare-exchange for a write even if it fails, so that is not called then.
template <class T>
T access_under_tsan(const AtomicRequest& request, volatile T* address, T operand) {
  const Access& access = request.access;
  tsan::fault_first(address, access.act != Act::Load);
  const tsan::OnBehalfOf target(access.pc);
  if (access.act == Act::Load) return tsan::read(address, access.order);
  if (access.act == Act::Store) return tsan::store(address, operand, access.order);
  const bool is_fence = access.source == Source::Assembly;
  if (is_fence) this_thread.fences.fence(Order::SeqCst);
  for (;;) {
    T old = peek(address);
    if (!request.writes_over(old)) old = tsan::read(address, request.failure_order);
    if (!request.writes_over(old) ||
        tsan::update(address, old, updated(access.act, old, operand), access.order)) {
      return old;
    }
  }
}

template <class T>
[[gnu::always_inline]] inline Word128 perform_sized(AtomicRequest& request, Word128 operand,
                                                    Scheduler* scheduler) {
  auto* address = static_cast<volatile T*>(const_cast<volatile void*>(request.access.address));
  if (scheduler == nullptr || !scheduler->memory().offers_old_values() ||
      !request.read_old_value(*scheduler, peek(address))) {
    const T old = sanitizer::detects_races() ? access_under_tsan<T>(request, address, operand)
                  : scheduler != nullptr     ? access_alone<T>(request, address, operand)
                                             : access_in_parallel<T>(request, address, operand);
    request.complete(old, updated<T>(request.access.act, old, operand));
  }
  if (scheduler != nullptr) scheduler->observe(request.access);
  return request.access.before;
}

// With no effect and no order. A torn value, on free threads, makes the EndUpdate fail.
Word128 begin_update(const volatile void* address, std::size_t size) {
  Word128 value = 0;
  __builtin_memcpy(&value, const_cast<const void*>(address), size);
  return value;
}

[[gnu::always_inline]] inline Word128 perform(volatile void* address, detail::AtomicKind kind,
                                              Word128 operand, Word128 expected, void* pc) {
  Scheduler* scheduler = kind.operation == Operation::EndUpdate ? current_scheduler()
                                                                : before_synchronising(address, pc);
  const Act act = act_of(kind.operation);
  sanitizer::check_access(address, kind.size, act != Act::Load, pc);
  if (kind.operation == Operation::BeginUpdate) return begin_update(address, kind.size);

  AtomicRequest request{.access = {.act = act,
                                   .order = order_from(kind.order),
                                   .source = kind.source,
                                   .rewrites = kind.rewrites,
                                   .size = kind.size,
                                   .only_retries = kind.only_retries,
                                   .address = address,
                                   .pc = pc},
                        .failure_order = order_from(kind.failure_order),
                        .expected = expected};
  if (kind.source != Source::Language) [[unlikely]] {
    request.access.order = request.failure_order = act == Act::Load    ? Order::Acquire
                                                   : act == Act::Store ? Order::Release
                                                                       : Order::SeqCst;
    if (scheduler != nullptr) note_rules_of_x86(pc);
  } else if (order_filter != nullptr && scheduler != nullptr) [[unlikely]] {
    request.filter_orders();
  }
  switch (kind.size) {
    case 1:
      return perform_sized<std::uint8_t>(request, operand, scheduler);
    case 2:
      return perform_sized<std::uint16_t>(request, operand, scheduler);
    case 4:
      return perform_sized<std::uint32_t>(request, operand, scheduler);
    case 8:
      return perform_sized<std::uint64_t>(request, operand, scheduler);
    default:
      return perform_sized<Word128>(request, operand, scheduler);
  }
}

void fence(Scheduler* scheduler, const Access& access) {
  // The strongest, for threads that run in parallel.
  if (scheduler == nullptr) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (sanitizer::detects_races()) this_thread.fences.fence(access.order);
  if (scheduler != nullptr) scheduler->observe(access);
}

}  // namespace

void AtomicRequest::filter_orders() {
  if (order_filter == nullptr) return;
  const Act act = access.act;
  const Use use = act == Act::Load ? Use::Load : act == Act::Store ? Use::Store : Use::Update;
  access.order = order_filter(access.pc, use, access.order);
  if (act == Act::Cas) failure_order = order_filter(access.pc, Use::Load, failure_order);
}

bool AtomicRequest::read_old_value(Scheduler& scheduler, Word128 newest) {
  const bool is_cas = access.act == Act::Cas && access.source == Source::Language;
  if (!is_cas && access.act != Act::Load) return false;
  Access load = access;
  if (is_cas) load.act = Act::FailedCas, load.order = failure_order;
  const auto& older = scheduler.memory().older_values(load, newest);
  load.age = scheduler.choose_age(load.address, older.size() + 1);
  if (load.age == 0) return false;
  load.before = load.after = older[load.age - 1];
  // It cannot fail on the value that it expects, and to succeed it must see the newest.
  if (is_cas && load.before == expected) return false;
  access = load;
  return true;
}

Word128 perform_atomic(volatile void* address, detail::AtomicKind kind, Word128 operand,
                       Word128 expected, void* pc) {
  return perform(address, kind, operand, expected, pc);
}

void perform_fence(Order order, void* pc) {
  Scheduler* scheduler = before_synchronising();
  if (order_filter != nullptr && scheduler != nullptr) [[unlikely]] {
    order = order_filter(pc, Use::Fence, order);
  }
  fence(scheduler, {.act = Act::Fence, .order = order, .pc = pc});
}

extern "C" {

Word128 refrace_atomic(volatile void* address, detail::AtomicKind kind, Word128 operand,
                       Word128 expected) {
  note_entry([&] {
    const auto folded = [](Word128 word) { return mix(word >> 64, word); };
    return mix(mix(reinterpret_cast<std::uintptr_t>(address), folded(operand)), folded(expected));
  });
  return perform(address, kind, operand, expected, REFRACE_CALLER);
}

int refrace_fails_spuriously() {
  note_entry([] { return 0U; });
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || !scheduler->has_weak_memory() ||
      scheduler->choose_value(Decision::Kind::Fail, 2) == 0) {
    return 0;
  }
  scheduler->observe({.act = Act::SpuriousFailure, .pc = REFRACE_CALLER});
  return 1;
}

void refrace_fence(int order) { perform_fence(order_from(order), REFRACE_CALLER); }

// Only a full one is a step: the others change nothing that another thread could get ahead of.
void refrace_barrier(detail::Barrier barrier) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr && barrier != detail::Barrier::Compiler) {
    note_rules_of_x86(REFRACE_CALLER);
  }
  switch (barrier) {
    case detail::Barrier::Full:
      return fence(before_synchronising(), {.act = Act::Fence,
                                            .order = Order::SeqCst,
                                            .source = Source::Assembly,
                                            .pc = REFRACE_CALLER});
    case detail::Barrier::AcquireRelease:
      if (sanitizer::detects_races()) this_thread.fences.fence(Order::AcqRel);
      if (scheduler != nullptr) scheduler->memory().fence(Order::AcqRel);
      return;
    case detail::Barrier::Compiler:
      if (scheduler != nullptr) scheduler->memory().compiler_barrier();
  }
}

void refrace_pause() {
  if (Scheduler* scheduler = current_scheduler()) return scheduler->pause(REFRACE_CALLER);
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

}  // extern "C"

}  // namespace refrace
