#include "random_programs.hpp"

#include <sched.h>

namespace refrace::test {
namespace {

int count_under_mutex(const Statement& statement, SharedMemory& memory, Perform perform) {
  const int seen = perform(statement.instruction, memory.atomics.data());
  const int count = memory.under_mutex++;
  pthread_mutex_unlock(&memory.mutex);
  return 100 * count + seen + 1;
}

}  // namespace

int run_statement(const Statement& statement, SharedMemory& memory, Perform perform) {
  int* const at = &memory.atomics[statement.instruction.location];
  int seen = 0;
  switch (statement.kind) {
    case Statement::Kind::Atomic:
      return perform(statement.instruction, memory.atomics.data());
    case Statement::Kind::Increment:
      seen = __atomic_load_n(at, __ATOMIC_RELAXED);
      while (!__atomic_compare_exchange_n(at, &seen, seen + 10, true, __ATOMIC_ACQ_REL,
                                          __ATOMIC_RELAXED)) {
      }
      return seen;
    case Statement::Kind::CountTries: {
      int tries = 1;
      seen = __atomic_load_n(at, __ATOMIC_RELAXED);
      while (!__atomic_compare_exchange_n(at, &seen, seen + 10, true, __ATOMIC_ACQ_REL,
                                          __ATOMIC_RELAXED))
        ++tries;
      return tries;
    }
    case Statement::Kind::TryOnce:
      return __atomic_compare_exchange_n(at, &seen, 9, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED)
                 ? 99
                 : seen;
    case Statement::Kind::UnderMutex:
      pthread_mutex_lock(&memory.mutex);
      return count_under_mutex(statement, memory, perform);
    case Statement::Kind::UnderTriedMutex:
      return pthread_mutex_trylock(&memory.mutex) == 0
                 ? count_under_mutex(statement, memory, perform)
                 : 99;
    case Statement::Kind::UnderSpinLock:
      while (__atomic_exchange_n(&memory.spin_lock, 1, __ATOMIC_ACQUIRE) != 0) {
      }
      seen = memory.under_spin_lock++;
      __atomic_store_n(&memory.spin_lock, 0, __ATOMIC_RELEASE);
      return seen;
    case Statement::Kind::Signal:
      __atomic_store_n(&memory.flag, 1, static_cast<int>(statement.instruction.order));
      return -1;
    case Statement::Kind::Await:
      while (__atomic_load_n(&memory.flag, static_cast<int>(statement.instruction.order)) == 0) {
      }
      return -1;
    case Statement::Kind::AwaitWithBackOff:
      for (int round = 0; __atomic_load_n(&memory.flag, __ATOMIC_ACQUIRE) == 0; ++round) {
        if (round > 1) sched_yield();
      }
      return -1;
    case Statement::Kind::AwaitUnderMutex:
      for (bool done = false; !done;) {
        pthread_mutex_lock(&memory.mutex);
        done = memory.signalled;
        pthread_mutex_unlock(&memory.mutex);
        if (!done) sched_yield();
      }
      return -1;
    case Statement::Kind::SignalUnderMutex:
      pthread_mutex_lock(&memory.mutex);
      memory.signalled = true;
      pthread_mutex_unlock(&memory.mutex);
      return -1;
    case Statement::Kind::WritePlainly:
      memory.plain = 1;
      return -1;
    case Statement::Kind::ReadPlainly:
      return memory.plain;
  }
  return -1;
}

}  // namespace refrace::test
