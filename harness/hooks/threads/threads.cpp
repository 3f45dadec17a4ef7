#include "hooks/threads/threads.hpp"

#include <pthread.h>
#include <threads.h>

#include <array>
#include <atomic>
#include <clocale>
#include <csetjmp>
#include <memory>
#include <string_view>

#include "hooks/kernel/signal_state.hpp"
#include "hooks/leftovers.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/process.hpp"
#include "hooks/threads/destructors.hpp"
#include "hooks/unseen_code.hpp"
#include "sched/offstage.hpp"

REFRACE_NEXT(pthread_create);
REFRACE_NEXT(pthread_join);
REFRACE_NEXT(pthread_tryjoin_np);
REFRACE_NEXT(pthread_timedjoin_np);
REFRACE_NEXT(pthread_clockjoin_np);
REFRACE_NEXT(pthread_detach);
REFRACE_NEXT(pthread_exit);
REFRACE_NEXT(pthread_cancel);
REFRACE_NEXT(pthread_testcancel);
REFRACE_NEXT(pthread_setcancelstate);

extern "C" {
// What pthread_cleanup_push() is in C.
void __pthread_register_cancel(__pthread_unwind_buf_t* buffer);
void __pthread_unregister_cancel(__pthread_unwind_buf_t* buffer);
[[gnu::weak]] void __asan_handle_no_return();
void refrace_call(const void* function);
}

namespace refrace {
namespace {

bool is_libstdcxxs(const void* function) {
  // Relaxed: every thread that stores, stores the same value. dladdr() is slow.
  static constinit std::atomic<const void*> known = nullptr;
  if (function == known.load(std::memory_order_relaxed)) return true;
  Dl_info module{};
  if (is_seen_function(reinterpret_cast<std::uintptr_t>(function)) ||
      dladdr(function, &module) == 0 ||
      std::string_view(module.dli_fname).find("/libstdc++.") == std::string_view::npos) {
    return false;
  }
  known.store(function, std::memory_order_relaxed);
  return true;
}

struct Start {
  void* (*posix)(void*) = nullptr;
  thrd_start_t c11 = nullptr;
  void* argument = nullptr;

  // For a std::thread of libstdc++'s, that is the function after the destructors of its state.
  const void* first_function() const {
    if (posix == nullptr) return reinterpret_cast<void*>(c11);
    const auto* function = reinterpret_cast<void*>(posix);
    return is_libstdcxxs(function) ? (*static_cast<void***>(argument))[2] : function;
  }

  void* call() const {
    refrace_call(first_function());
    return posix != nullptr ? posix(argument)
                            : reinterpret_cast<void*>(std::intptr_t{c11(argument)});
  }
};

struct PooledThread {
  Start start;
  void* result = nullptr;
  bool is_cancelled = false;
  bool ignores_cancel = false;
};

constinit std::array<PooledThread, kThreadSlots> pooled_threads;
// Relaxed, both: a thread that must know of either has been started since.
constinit std::atomic<bool> started_a_thread = false;
constinit std::atomic<void (*)()> free_step_handler = nullptr;

PooledThread& pooled(const ScheduledThread& thread) {
  return pooled_threads[thread.carrier - kFirstPooled];
}

// Null unless the calling thread is one.
PooledThread* own_pooled() {
  return this_thread.is_targets && this_thread.scheduled != nullptr
             ? &pooled(*this_thread.scheduled)
             : nullptr;
}

const Leftovers kValuesOfThreads([] {
  for (PooledThread& thread : pooled_threads) {
    if (thread.start.argument != nullptr || thread.result != nullptr) thread = {};
  }
  return true;
});

void run_scheduled(ScheduledThread& self) {
  run_until_thread_exit([] {
    PooledThread& thread = *own_pooled();
    this_thread.scheduled->interruption = nullptr;
    if (own_signals().pending.numbers() != 0 || process_signals().numbers() != 0) run_handlers();
    thread.result = std::exchange(thread.start, {}).call();
  });
  pooled(self).ignores_cancel = true;
  run_thread_local_destructors();
  run_key_destructors();
  if (self.own.detached) pooled(self).result = nullptr;
}

void* run_freely(void* argument) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start*>(argument));
  this_thread.is_targets = true;
  this_thread.on_free_step = free_step_handler.load(std::memory_order_relaxed);
  return start.call();
}

int create(pthread_t* handle, const pthread_attr_t* attributes, const Start& start, void* pc) {
  started_a_thread.store(true, std::memory_order_relaxed);
  if (current_scheduler() == nullptr && this_thread.offstage != nullptr) {
    this_thread.offstage->come_on();
  }
  if (current_scheduler() == nullptr && &before_unscheduled_thread != nullptr)
    before_unscheduled_thread();
  Scheduler* scheduler = before_synchronising();
  if (scheduler == nullptr) {
    auto* copy = new Start(start);
    const int error = next_pthread_create()(handle, attributes, run_freely, copy);
    if (error != 0) delete copy;
    return error;
  }
  sanitizer::check_access(handle, sizeof *handle, true, pc);
  ScheduledThread& child = scheduler->spawn(run_scheduled, pc);
  pooled(child) = {.start = start};
  *handle = Scheduler::identity_of(child).handle;
  signals_of(*handle) = {.own_mask = own_signals().own_mask};
  int state = PTHREAD_CREATE_JOINABLE;
  if (attributes != nullptr) pthread_attr_getdetachstate(attributes, &state);
  child.own.detached = state == PTHREAD_CREATE_DETACHED;
  child.own.first_function = start.first_function();
  note_code_that_starts(child);
  scheduler->step();
  return 0;
}

// Null if the call is the C library's to answer.
ScheduledThread* scheduled_thread(pthread_t handle, void* pc) {
  Scheduler* scheduler = before_synchronising();
  ScheduledThread* thread = scheduler != nullptr ? scheduler->own_thread(handle) : nullptr;
  if (thread != nullptr && !thread->own.detached && !thread->own.is_running() &&
      thread->own.life != OwnThread::Life::Ended) {
    misuse("a thread is used after it has been joined", pc);
  }
  return thread;
}

// With no `until` it does not wait.
template <class Real>
int join(pthread_t handle, void** result, std::optional<Until> until, void* pc, Real real) {
  ScheduledThread* thread = scheduled_thread(handle, pc);
  if (thread == nullptr) return real();
  if (thread == this_thread.scheduled) return EDEADLK;
  if (thread->own.detached || (until && !until->is_valid())) return EINVAL;
  Scheduler& scheduler = *thread->scheduler;
  // Only a join that may fail can tell whether the thread had ended.
  if (!until || until->deadline() != kNever) scheduler.memory().consult(thread, false);
  if (!until && thread->own.is_running()) {
    scheduler.observe({.act = Act::Poll, .address = thread, .pc = pc});
    return EBUSY;
  }
  const std::uint64_t birth = thread->own.birth;
  const auto is_running = [&] { return thread->own.birth == birth && thread->own.is_running(); };
  while (until && is_running()) {
    cancellation_point();
    if (scheduler.await_end(*thread, until->deadline(), pc) == Woken::TimedOut && is_running()) {
      return ETIMEDOUT;
    }
  }
  if (thread->own.birth != birth || thread->own.life != OwnThread::Life::Ended) {
    misuse("two threads join the same one, or one detaches it meanwhile", pc);
  }
  void* const value = std::exchange(pooled(*thread).result, nullptr);
  if (result != nullptr) *result = value;
  scheduler.join(*thread, pc);
  return 0;
}

int join(pthread_t handle, void** result, void* pc) {
  return join(handle, result, Until{}, pc, [&] { return next_pthread_join()(handle, result); });
}

int detach(pthread_t handle, void* pc) {
  ScheduledThread* thread = scheduled_thread(handle, pc);
  if (thread == nullptr) return next_pthread_detach()(handle);
  if (thread->own.detached) return EINVAL;
  pooled(*thread).result = nullptr;
  thread->scheduler->detach(*thread);
  return 0;
}

[[noreturn]] void exit_thread(void* result) {
  if (PooledThread* self = own_pooled()) {
    self->result = result;
    self->ignores_cancel = true;
  } else if (current_scheduler() != nullptr) {
    refuse("the target ends one of the program's threads, by pthread_exit or thrd_exit");
  }
  if (&__asan_handle_no_return != nullptr) __asan_handle_no_return();
  next_pthread_exit()(result);
  std::abort();
}

}  // namespace

bool target_started_a_thread() { return started_a_thread.load(std::memory_order_relaxed); }

void on_step_of_free_thread(void (*handler)()) {
  free_step_handler.store(handler, std::memory_order_relaxed);
}

// pthread_exit() unwinds as far as the innermost clean-up handler. This one does not hand on.
bool run_until_thread_exit(void (*body)()) {
  forget_thread_destructors();
  uselocale(LC_GLOBAL_LOCALE);
  errno = 0;
  __pthread_unwind_buf_t buffer;
  if (__sigsetjmp(reinterpret_cast<__jmp_buf_tag*>(buffer.__cancel_jmp_buf), 0) != 0) {
    __pthread_unregister_cancel(&buffer);
    return false;
  }
  __pthread_register_cancel(&buffer);
  body();
  __pthread_unregister_cancel(&buffer);
  return true;
}

void cancellation_point() {
  const PooledThread* self = own_pooled();
  if (self == nullptr || !self->is_cancelled || self->ignores_cancel) return;
  this_thread.scheduled->scheduler->memory().acquire(self);
  exit_thread(PTHREAD_CANCELED);
}

std::span<const std::byte> values_passed_to_threads() {
  return std::as_bytes(std::span(pooled_threads));
}

extern "C" {
int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  if (this_thread.starts_engine_thread) {
    return next_pthread_create()(handle, attributes, body, argument);
  }
  return create(handle, attributes, {.posix = body, .argument = argument}, REFRACE_CALLER);
}

int pthread_join(pthread_t handle, void** result) { return join(handle, result, REFRACE_CALLER); }

int pthread_tryjoin_np(pthread_t handle, void** result) noexcept {
  return join(handle, result, std::nullopt, REFRACE_CALLER,
              [&] { return next_pthread_tryjoin_np()(handle, result); });
}

int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* until) {
  return join(handle, result, Until{CLOCK_REALTIME, until}, REFRACE_CALLER,
              [&] { return next_pthread_timedjoin_np()(handle, result, until); });
}

int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock, const timespec* until) {
  return join(handle, result, Until{clock, until}, REFRACE_CALLER,
              [&] { return next_pthread_clockjoin_np()(handle, result, clock, until); });
}

int pthread_detach(pthread_t handle) noexcept { return detach(handle, REFRACE_CALLER); }
void pthread_exit(void* result) { exit_thread(result); }

int pthread_cancel(pthread_t handle) {
  ScheduledThread* thread = scheduled_thread(handle, REFRACE_CALLER);
  if (thread == nullptr) return next_pthread_cancel()(handle);
  Scheduler& scheduler = *thread->scheduler;
  PooledThread& other = pooled(*thread);
  other.is_cancelled = true;
  scheduler.memory().release(&other);
  if (!other.ignores_cancel && scheduler.is_blocked(*thread))
    scheduler.interrupt(thread->id, [] {});
  return 0;
}

void pthread_testcancel() {
  if (own_pooled() == nullptr) return next_pthread_testcancel()();
  current_scheduler()->yield(REFRACE_CALLER);
  cancellation_point();
}

int pthread_setcancelstate(int state, int* old) {
  PooledThread* self = own_pooled();
  if (self == nullptr) return next_pthread_setcancelstate()(state, old);
  if (state != PTHREAD_CANCEL_ENABLE && state != PTHREAD_CANCEL_DISABLE) return EINVAL;
  const bool ignored = std::exchange(self->ignores_cancel, state == PTHREAD_CANCEL_DISABLE);
  if (old != nullptr) *old = ignored ? PTHREAD_CANCEL_DISABLE : PTHREAD_CANCEL_ENABLE;
  return 0;
}

// glibc goes from these to its POSIX functions past the sanitizers, which would miss the thread.
int thrd_create(thrd_t* handle, thrd_start_t body, void* argument) {
  return as_c11(create(handle, nullptr, {.c11 = body, .argument = argument}, REFRACE_CALLER));
}

int thrd_join(thrd_t handle, int* result) {
  void* value = nullptr;
  const int error = join(handle, &value, REFRACE_CALLER);
  if (error == 0 && result != nullptr) {
    *result = static_cast<int>(reinterpret_cast<std::intptr_t>(value));
  }
  return as_c11(error);
}

int thrd_detach(thrd_t handle) { return as_c11(detach(handle, REFRACE_CALLER)); }
void thrd_exit(int result) { exit_thread(reinterpret_cast<void*>(std::intptr_t{result})); }
}

}  // namespace refrace
