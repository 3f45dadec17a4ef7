// Read-write locks. A writer is ordered after every earlier holder, and a reader only after the
// writers.
#include <link.h>
#include <pthread.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "hooks/leftovers.hpp"
#include "hooks/locks/held_locks.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/process.hpp"
#include "memory/arena.hpp"

REFRACE_NEXT(pthread_rwlock_init);
REFRACE_NEXT(pthread_rwlock_destroy);
REFRACE_NEXT(pthread_rwlock_rdlock);
REFRACE_NEXT(pthread_rwlock_tryrdlock);
REFRACE_NEXT(pthread_rwlock_timedrdlock);
REFRACE_NEXT(pthread_rwlock_clockrdlock);
REFRACE_NEXT(pthread_rwlock_wrlock);
REFRACE_NEXT(pthread_rwlock_trywrlock);
REFRACE_NEXT(pthread_rwlock_timedwrlock);
REFRACE_NEXT(pthread_rwlock_clockwrlock);
REFRACE_NEXT(pthread_rwlock_unlock);

extern "C" {
[[gnu::weak]] void __tsan_mutex_pre_lock(void* lock, unsigned flags);
[[gnu::weak]] void __tsan_mutex_post_lock(void* lock, unsigned flags, int recursion);
}

namespace refrace {
namespace {

enum class Mode : std::uint8_t { Read, Write };

// LLVM's unwinder has a lock around a cache. That must be no step: what is in the cache depends on
// earlier executions, and a sanitizer unwinds in the middle of its report.
class Unwinder {
 public:
  Unwinder() { dl_iterate_phdr(note_if_it_is, this); }
  bool made_call(void* pc) const { return reinterpret_cast<std::uintptr_t>(pc) - begin_ < size_; }

 private:
  static int note_if_it_is(dl_phdr_info* module, std::size_t, void* argument) {
    if (std::string_view(module->dlpi_name).find("/libunwind.so") == std::string_view::npos)
      return 0;
    auto& self = *static_cast<Unwinder*>(argument);
    self.begin_ = module->dlpi_addr;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type == PT_LOAD) self.size_ = segment.p_vaddr + segment.p_memsz;
    }
    return 1;
  }

  std::uintptr_t begin_ = 0;
  std::uintptr_t size_ = 0;
};
const Unwinder unwinder;

Scheduler* before_use_of(const pthread_rwlock_t* lock, void* pc) {
  return unwinder.made_call(pc) ? nullptr : before_synchronising(lock, pc);
}

// The real lock never sees a writer wait. One is here from its first wait until its call returns.
std::vector<const pthread_rwlock_t*>& awaited_by_writers() {
  static auto* locks = new std::vector<const pthread_rwlock_t*>;
  return *locks;
}

const Leftovers kWaitingWriters([] {
  awaited_by_writers().clear();
  return true;
});

// glibc takes PTHREAD_RWLOCK_PREFER_WRITER_NP for the default, which prefers readers.
bool holds_readers_back(const pthread_rwlock_t* lock) {
  return lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP &&
         std::ranges::count(awaited_by_writers(), lock) != 0;
}

bool is_own_to_write(const pthread_rwlock_t* lock) {
  return lock->__data.__cur_writer == own_kernel_id();
}

bool is_locked(const pthread_rwlock_t* lock) {
  constexpr unsigned kFlagBits = 3;
  return lock->__data.__cur_writer != 0 || lock->__data.__readers >> kFlagBits != 0;
}

unsigned& initialised_by_call(pthread_rwlock_t* lock) { return lock->__data.__pad3; }

const volatile void* readers_key(const pthread_rwlock_t* lock) {
  return reinterpret_cast<const char*>(lock) + 1;
}

int note_if_held(pthread_rwlock_t* lock, Mode mode, int error, void* pc) {
  if (error == 0) {
    note_held({lock, mode == Mode::Read ? HeldLock::Kind::Shared : HeldLock::Kind::Exclusive,
               initialised_by_call(lock) == 0, pc});
  }
  return error;
}

int try_really(pthread_rwlock_t* lock, Mode mode) {
  return (mode == Mode::Read ? next_pthread_rwlock_tryrdlock()
                             : next_pthread_rwlock_trywrlock())(lock);
}

[[gnu::always_inline]] inline int attempt(pthread_rwlock_t* lock, Mode mode, void* pc) {
  check_lock(lock, pc);
  if (mode == Mode::Read && holds_readers_back(lock)) return EBUSY;
  return on_behalf_of(pc, [&] { return try_really(lock, mode); });
}

int conclude(Scheduler& scheduler, pthread_rwlock_t* lock, Mode mode, int error, void* pc) {
  if (error != 0) return note_not_taken(scheduler, lock, error, pc);
  if (mode == Mode::Write) scheduler.memory().acquire(readers_key(lock));
  note_taken(scheduler, lock, pc);
  return note_if_held(lock, mode, 0, pc);
}

[[gnu::always_inline]] inline int wait_and_take(Scheduler& scheduler, pthread_rwlock_t* lock,
                                                Mode mode, Nanoseconds deadline, void* pc) {
  if (is_own_to_write(lock)) return EDEADLK;
  auto& awaited = awaited_by_writers();
  if (mode == Mode::Write) awaited.push_back(lock);
  int error = EBUSY;
  while (error == EBUSY) {
    const bool only_tries_again = mode == Mode::Read || !holds_readers_back(lock);
    error = scheduler.block({.address = lock,
                             .pc = pc,
                             .deadline = deadline,
                             .only_tries_again = only_tries_again}) == Woken::TimedOut
                ? ETIMEDOUT
                : attempt(lock, mode, pc);
  }
  if (mode == Mode::Write) {
    awaited.erase(std::ranges::find(awaited, lock));
    if (error != 0) scheduler.wake(lock, INT_MAX);
  }
  return error;
}

template <class Real>
[[gnu::always_inline]] inline int take(pthread_rwlock_t* lock, Mode mode, Until until, void* pc,
                                       Real real) {
  Arena::note_lock(lock);
  Scheduler* scheduler = before_use_of(lock, pc);
  if (scheduler == nullptr) return note_if_held(lock, mode, wait_unscheduled(until, real), pc);
  if (!until.is_valid()) return EINVAL;
  int error = attempt(lock, mode, pc);
  if (error == EBUSY) error = wait_and_take(*scheduler, lock, mode, until.deadline(), pc);
  return conclude(*scheduler, lock, mode, error, pc);
}

[[gnu::always_inline]] inline int try_take(pthread_rwlock_t* lock, Mode mode, void* pc) {
  Arena::note_lock(lock);
  Scheduler* scheduler = before_synchronising(lock, pc);
  if (scheduler == nullptr) return note_if_held(lock, mode, try_really(lock, mode), pc);
  return conclude(*scheduler, lock, mode, attempt(lock, mode, pc), pc);
}

// For the calls that take a clock, which TSan may have no interceptor for.
int tell_tsan_if_taken(pthread_rwlock_t* lock, Mode mode, int error) {
  constexpr unsigned kReadLock = 1U << 3;
  constexpr unsigned kTryLock = 1U << 4;
  if (error == 0 && sanitizer::detects_races() &&
      &__interceptor_pthread_rwlock_clockwrlock == nullptr) {
    const unsigned flags = kTryLock | (mode == Mode::Read ? kReadLock : 0);
    __tsan_mutex_pre_lock(lock, flags);
    __tsan_mutex_post_lock(lock, flags, 0);
  }
  return error;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is part of a name
#define REFRACE_RWLOCK_HOOKS(name, mode)                                                           \
  int pthread_rwlock_##name(pthread_rwlock_t* lock) noexcept {                                     \
    return take(lock, mode, {}, REFRACE_CALLER,                                                    \
                [&](const timespec*) { return next_pthread_rwlock_##name()(lock); });              \
  }                                                                                                \
  int pthread_rwlock_try##name(pthread_rwlock_t* lock) noexcept {                                  \
    return try_take(lock, mode, REFRACE_CALLER);                                                   \
  }                                                                                                \
  int pthread_rwlock_timed##name(pthread_rwlock_t* lock, const timespec* until) noexcept {         \
    return take(lock, mode, {CLOCK_REALTIME, until}, REFRACE_CALLER, [&](const timespec* time) {   \
      return next_pthread_rwlock_timed##name()(lock, time);                                        \
    });                                                                                            \
  }                                                                                                \
  int pthread_rwlock_clock##name(pthread_rwlock_t* lock, clockid_t clock,                          \
                                 const timespec* until) noexcept {                                 \
    return take(lock, mode, {clock, until}, REFRACE_CALLER, [&](const timespec* time) {            \
      return tell_tsan_if_taken(lock, mode, next_pthread_rwlock_clock##name()(lock, clock, time)); \
    });                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
REFRACE_RWLOCK_HOOKS(rdlock, Mode::Read)
REFRACE_RWLOCK_HOOKS(wrlock, Mode::Write)

int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_use_of(lock, pc);
  const bool was_noted = forget_held(lock);
  if (scheduler == nullptr) return next_pthread_rwlock_unlock()(lock);
  check_lock(lock, pc);
  const bool writes = is_own_to_write(lock);
  if (!writes && !(was_noted && is_locked(lock))) {
    misuse("a thread unlocks a read-write lock that it does not hold", pc);
  }
  hand_on(*scheduler, lock, writes ? lock : readers_key(lock), pc);
  const int error = on_behalf_of(pc, [&] { return next_pthread_rwlock_unlock()(lock); });
  note_given(*scheduler, lock, pc);
  return error;
}

int pthread_rwlock_init(pthread_rwlock_t* lock, const pthread_rwlockattr_t* attributes) noexcept {
  void* pc = REFRACE_CALLER;
  overwrite_lock(lock, pc);
  const int error = on_behalf_of(pc, [&] { return next_pthread_rwlock_init()(lock, attributes); });
  if (error == 0) initialised_by_call(lock) = 1;
  return error;
}

int pthread_rwlock_destroy(pthread_rwlock_t* lock) noexcept {
  void* pc = REFRACE_CALLER;
  check_lock(lock, pc);
  if (current_scheduler() != nullptr && is_locked(lock)) {
    misuse("a read-write lock is destroyed while it is locked", pc);
  }
  overwrite_lock(lock, pc);
  return on_behalf_of(pc, [&] { return next_pthread_rwlock_destroy()(lock); });
}
}

}  // namespace refrace
