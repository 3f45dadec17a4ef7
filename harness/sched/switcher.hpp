// Two ways to run threads one at a time. Neither adds a happens-before edge that TSan can see.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <optional>
#include <span>

#include "program/limits.hpp"
#include "program/program.hpp"

namespace refrace {

// By which the target knows a thread. It is all 0 for one that does not exist.
struct Identity {
  pthread_t handle = 0;
  int kernel_id = 0;
};

// A stack and thread-local storage on which a thread runs. A program's threads have those of their
// own numbers. The target's have pooled ones, which last from run to run, and are fibers wherever
// those are available.
using Carrier = std::uint16_t;
inline constexpr Carrier kCaller = kMaxThreads + 1;  // the job's own thread
inline constexpr Carrier kFirstPooled = kCaller + 1;
inline constexpr Carrier kCarriers = kFirstPooled + kThreadSlots;

class Switcher {
 public:
  class Client {
   public:
    virtual void run_thread(ThreadId thread) = 0;
    // Returns what runs next, or nothing when the run is over.
    virtual std::optional<Carrier> thread_ended(ThreadId thread) = 0;

   protected:
    ~Client() = default;
  };

  // Starts with thread 0, and returns when threads 0 to `count` have ended.
  virtual void run(Client& client, std::uint32_t count) = 0;
  // Returns when some thread passes back to `from`.
  virtual void pass(Carrier from, Carrier to) = 0;
  // It calls `serve`, which never returns, when it is first passed to.
  virtual void start_pooled(Carrier carrier, void (*serve)(Carrier)) = 0;
  // By Carrier. A fiber keeps its own from one run to the next.
  virtual std::span<const Identity> identities() const = 0;

 protected:
  ~Switcher() = default;
};

// A fresh Boost.Thread for each thread of each run, passing a baton. Portable, and the only way
// that covers thread exit.
Switcher& thread_switcher();

// Boost.Context fibers that borrow the thread-local storage of parked threads, so `thread_local`,
// mutex ownership, exceptions and the sanitizers' own state all stay right. Several times faster.
// It needs x86-64 with FSGSBASE, and REFRACE_NO_FIBERS not set.
bool fibers_available();
Switcher& fiber_switcher();

// The one that has the pooled carriers. Either can pass to and from them.
inline Switcher& pool_switcher() {
  return fibers_available() ? fiber_switcher() : thread_switcher();
}

// Calls `function` with the thread-local storage of a thread that is stopped. It needs fibers to be
// available.
void run_with_storage_of(pthread_t thread, void (*function)(void*), void* argument);

// Gives the calling thread the name by which sanitizer reports tell the program's threads apart.
void name_this_thread(Carrier carrier);
// That, and tells the hooks that it is one which the scheduler runs.
Identity enlist_this_thread(Carrier carrier);

}  // namespace refrace
