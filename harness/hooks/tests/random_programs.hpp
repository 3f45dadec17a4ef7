// Small programs of atomics, locks, waits and plain accesses, for comparing two searches.
#pragma once

#include <pthread.h>

#include <array>

#include "litmus.hpp"

namespace refrace::test {

struct Statement {
  enum class Kind : std::uint8_t {
    Atomic,
    Increment,   // by a loop of weak compare-exchanges
    CountTries,  // the same, and gives how many it took
    TryOnce,     // one weak compare-exchange
    UnderMutex,
    UnderTriedMutex,
    UnderSpinLock,
    Signal,  // sets the flag
    Await,
    AwaitWithBackOff,
    AwaitUnderMutex,
    SignalUnderMutex,
    WritePlainly,
    ReadPlainly,
  };

  Kind kind;
  Instruction instruction;       // a section under a lock has it inside
  bool only_after_zero = false;  // it is skipped if its thread's last read gave anything else
  bool ends_call = false;
};

struct SharedMemory {
  std::array<int, kLocations> atomics{};
  int flag = 0;
  int spin_lock = 0;
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  int under_mutex = 0;
  int under_spin_lock = 0;
  bool signalled = false;
  int plain = 0;
};

// Compiled with the pass. Returns what it read, or -1.
int run_statement(const Statement& statement, SharedMemory& memory, Perform perform);

}  // namespace refrace::test
