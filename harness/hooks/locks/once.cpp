// One-time initialisation: pthread_once, both libraries' call_once, and the guards of
// function-local statics. None goes on to the real function, even on a free thread: TSan's
// pthread_once never recovers from an initialiser that throws, and it does not see into libc++.
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include <cstdint>

#include "hooks/edges.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/named_hook.hpp"
#include "hooks/unseen_code.hpp"

namespace refrace {
namespace {

// A flag is 0 until its initialiser starts, and again if that throws.
template <class Word>
class Once {
 public:
  Once(Word* flag, Word running, Word done, void* pc)
      : flag_(flag), running_(running), done_(done), pc_(pc) {}

  // Returns whether the caller is to run the initialiser.
  [[gnu::always_inline]] bool begin() const {
    sanitizer::check_access(flag_, sizeof(Word), false, pc_);
    // Once it is done there is no step. The unwinder asks at every stack trace, also in the middle
    // of a sanitizer's report, where no other thread must run.
    if (state() != done_ && is_runtimes_in_test()) {
      const Unscheduled unscheduled;
      return claim();
    }
    const bool first = state() != done_ && claim();
    announce_acquire(flag_);
    if (Scheduler* scheduler = current_scheduler()) {
      scheduler->memory().touch(flag_, 1, false, pc_);
      if (first) scheduler->count_initialiser(1);
    }
    return first;
  }

  // An initialiser that threw happens before the next attempt.
  void end(bool succeeded) const {
    Scheduler* scheduler = current_scheduler();
    if (scheduler == nullptr || is_runtimes_in_test()) {
      sanitizer::release(flag_);
      // Release: pairs with the acquires in state() and claim(), and in the target's inline test.
      __atomic_store_n(flag_, succeeded ? done_ : 0, __ATOMIC_RELEASE);
      return;
    }
    {
      const Scheduler::Indivisible indivisible(*scheduler);
      announce_release(flag_);
      // An event, since the target may test the flag inline. A guard's test is of one byte.
      if (succeeded && done_ == 1) {
        *flag_ = 0;
        store(reinterpret_cast<std::uint8_t*>(flag_), std::uint8_t{1});
      } else {
        store(flag_, succeeded ? done_ : Word{0});
      }
      scheduler->count_initialiser(-1);
      scheduler->wake(flag_, INT_MAX);
    }
    scheduler->step();
  }

  template <class Initialise>
  [[gnu::always_inline]] void run(Initialise initialise) const {
    if (!begin()) return;
    struct Ending {
      const Once& once;
      bool succeeded = false;
      ~Ending() { once.end(succeeded); }
    } ending{*this};
    initialise();
    ending.succeeded = true;
  }

 private:
  // Such a flag is not fresh for each execution, so its steps would be only in a process's first.
  bool is_runtimes_in_test() const {
    const Scheduler* scheduler = current_scheduler();
    return scheduler != nullptr && scheduler->runs_test() && is_in_runtime_library(flag_);
  }

  // Acquire: pairs with the release in end().
  Word state() const { return __atomic_load_n(flag_, __ATOMIC_ACQUIRE); }

  template <class Part>
  void store(Part* part, Part value) const {
    update_atomically(part, detail::AtomicOperation::Store, value, Order::Release, pc_);
  }

  bool claim() const {
    Scheduler* scheduler = current_scheduler();
    if (scheduler != nullptr) scheduler->step();
    for (;;) {
      sanitizer::check_access(flag_, sizeof(Word), true, pc_);
      Word seen = 0;
      // Acquire, both: pairs with the release in end().
      if (__atomic_compare_exchange_n(flag_, &seen, running_, false, __ATOMIC_ACQUIRE,
                                      __ATOMIC_ACQUIRE) ||
          seen == done_) {
        if (scheduler != nullptr)
          scheduler->observe({.act = Act::Once, .address = flag_, .pc = pc_});
        return seen == 0;
      }
      if (scheduler != nullptr) {
        scheduler->block({.address = flag_, .pc = pc_, .only_tries_again = true});
      } else {
        sched_yield();
      }
    }
  }

  Word* flag_;
  Word running_;
  Word done_;
  void* pc_;
};

// The values are those of glibc, and of libstdc++ on a little-endian processor.
Once<int> posix_once(int* flag, void* pc) { return {flag, 1, 2, pc}; }
Once<int> guard_once(std::int64_t* guard, void* pc) {
  return {reinterpret_cast<int*>(guard), 0x100, 1, pc};
}

}  // namespace

extern "C" {
int pthread_once(pthread_once_t* flag, void (*initialise)()) {
  posix_once(flag, REFRACE_CALLER).run(initialise);
  return 0;
}

void call_once(once_flag* flag, void (*initialise)()) {
  posix_once(&flag->__data, REFRACE_CALLER).run(initialise);
}

int __cxa_guard_acquire(std::int64_t* guard) {
  return guard_once(guard, REFRACE_CALLER).begin() ? 1 : 0;
}
void __cxa_guard_release(std::int64_t* guard) { guard_once(guard, REFRACE_CALLER).end(true); }
void __cxa_guard_abort(std::int64_t* guard) { guard_once(guard, REFRACE_CALLER).end(false); }
}

// libc++'s std::__call_once.
REFRACE_RUNTIME_HOOK(void, _ZNSt3__111__call_onceERVmPvPFvS2_E,
                     (unsigned long* flag, void* argument, void (*initialise)(void*))) {
  Once(flag, 1UL, ~0UL, REFRACE_CALLER).run([&] { initialise(argument); });
}

}  // namespace refrace
