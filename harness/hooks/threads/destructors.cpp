#include "hooks/threads/destructors.hpp"

#include <pthread.h>
#include <threads.h>

#include <array>
#include <atomic>
#include <bitset>
#include <climits>
#include <optional>
#include <vector>

#include "hooks/leftovers.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/named_hook.hpp"
#include "hooks/unseen_code.hpp"

REFRACE_NEXT(pthread_key_create);
REFRACE_NEXT(pthread_key_delete);

namespace refrace {
namespace {

using Destructor = void (*)(void*);

// Relaxed throughout: whoever uses a key has learnt of it from its maker.
struct Key {
  std::atomic<bool> exists = false;
  std::atomic<bool> is_tests = false;
  std::atomic<Destructor> destructor = nullptr;
};
constinit std::array<Key, PTHREAD_KEYS_MAX> keys;
constinit std::atomic<pthread_key_t> keys_end = 0;

struct OfCarrier {
  std::vector<std::pair<Destructor, void*>> thread_locals;
  bool makes_future_ready = false;
  // Those that had a value before any thread ran there, as the sanitizers' have.
  std::optional<std::bitset<PTHREAD_KEYS_MAX>> own_keys;
};

OfCarrier& of_carrier() {
  static auto* all = new std::array<OfCarrier, kThreadSlots>;
  return (*all)[this_thread.scheduled->carrier - kFirstPooled];
}

template <class Visit>
void for_each_value(Visit visit) {
  for (pthread_key_t key = 0; key < keys_end.load(std::memory_order_relaxed); ++key) {
    if (!keys[key].exists.load(std::memory_order_relaxed)) continue;
    if (void* value = pthread_getspecific(key)) visit(key, value);
  }
}

int create_key(pthread_key_t* made, Destructor destructor, void* pc) {
  if (const int error = next_pthread_key_create()(made, destructor)) return error;
  const Scheduler* scheduler = current_scheduler();
  Key& key = keys[*made];
  key.destructor.store(destructor, std::memory_order_relaxed);
  key.is_tests.store(scheduler != nullptr && scheduler->runs_test() && !is_in_runtime_library(pc),
                     std::memory_order_relaxed);
  key.exists.store(true, std::memory_order_relaxed);
  for (pthread_key_t end = 0; end <= *made;) {
    if (keys_end.compare_exchange_weak(end, *made + 1, std::memory_order_relaxed)) break;
  }
  return 0;
}

int delete_key(pthread_key_t key) {
  if (key < keys.size()) keys[key].exists.store(false, std::memory_order_relaxed);
  return next_pthread_key_delete()(key);
}

// libstdc++ makes a future ready, and drops its count, with atomics that we cannot see. To order
// all threads there can only hide a race.
void destroy_in_order(Destructor destroy, void* object) {
  if (!of_carrier().makes_future_ready ||
      !is_in_runtime_library(reinterpret_cast<void*>(destroy))) {
    return destroy(object);
  }
  Scheduler& scheduler = *current_scheduler();
  const Scheduler::Indivisible indivisible(scheduler);
  scheduler.memory().fence_all_threads();
  destroy(object);
  scheduler.memory().fence_all_threads();
}

const Leftovers kKeysOfTest([] {
  for (pthread_key_t key = 0; key < keys_end.load(std::memory_order_relaxed); ++key) {
    if (keys[key].is_tests.exchange(false, std::memory_order_relaxed)) delete_key(key);
  }
  return true;
});

}  // namespace

void forget_thread_destructors() {
  OfCarrier& carrier = of_carrier();
  carrier.thread_locals.clear();
  carrier.makes_future_ready = false;
  const bool is_first = !carrier.own_keys;
  auto& own = is_first ? carrier.own_keys.emplace() : *carrier.own_keys;
  for_each_value([&](pthread_key_t key, void*) {
    if (is_first) own.set(key);
    if (!own[key]) pthread_setspecific(key, nullptr);
  });
}

void run_thread_local_destructors() {
  for (auto& pending = of_carrier().thread_locals; !pending.empty();) {
    const auto [destroy, object] = pending.back();
    pending.pop_back();
    destroy_in_order(destroy, object);
  }
}

void run_key_destructors() {
  const auto& own = of_carrier().own_keys;
  bool any = true;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS && std::exchange(any, false); ++round) {
    for_each_value([&](pthread_key_t key, void* value) {
      if (own && (*own)[key]) return;
      pthread_setspecific(key, nullptr);
      const Destructor destroy = keys[key].destructor.load(std::memory_order_relaxed);
      if (destroy == nullptr) return;
      any = true;
      destroy_in_order(destroy, value);
    });
  }
}

REFRACE_NAMED_HOOK(int, __cxa_thread_atexit_impl,
                   (Destructor destroy, void* object, void* module)) {
  if (!this_thread.is_targets || this_thread.scheduled == nullptr) {
    return REFRACE_REAL(__cxa_thread_atexit_impl)(destroy, object, module);
  }
  of_carrier().thread_locals.emplace_back(destroy, object);
  return 0;
}

// Behind set_value_at_thread_exit() and its kin.
REFRACE_RUNTIME_HOOK(void, _ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv,
                     (void* self)) {
  if (this_thread.is_targets && this_thread.scheduled != nullptr)
    of_carrier().makes_future_ready = true;
  REFRACE_REAL(_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv)(self);
}

extern "C" {
int pthread_key_create(pthread_key_t* key, Destructor destructor) noexcept {
  return create_key(key, destructor, REFRACE_CALLER);
}
int pthread_key_delete(pthread_key_t key) noexcept { return delete_key(key); }

int tss_create(tss_t* key, tss_dtor_t destructor) {
  return as_c11(create_key(key, destructor, REFRACE_CALLER));
}
void tss_delete(tss_t key) { delete_key(key); }
}

}  // namespace refrace
