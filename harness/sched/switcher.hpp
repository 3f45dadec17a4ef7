// Two ways to run threads one at a time. Neither adds a happens-before edge that TSan can see.
#pragma once

#include <cstdint>
#include <optional>

#include "program/program.hpp"

namespace refrace {

class Switcher {
 public:
  class Client {
   public:
    virtual void run_thread(ThreadId thread) = 0;
    // Returns the thread to run next, or nothing when all have ended.
    virtual std::optional<ThreadId> thread_ended(ThreadId thread) = 0;

   protected:
    ~Client() = default;
  };

  // Starts with thread 0, and returns when threads 0 to `count` have ended.
  virtual void run(Client& client, std::uint32_t count) = 0;
  // Returns when some thread passes back to `from`.
  virtual void pass(ThreadId from, ThreadId to) = 0;

 protected:
  ~Switcher() = default;
};

inline constexpr std::size_t kThreadStackBytes = std::size_t{2} << 20;

// A fresh Boost.Thread for each thread of each run, passing a baton. Portable, and the only way
// that covers thread exit.
Switcher& thread_switcher();

// Boost.Context fibers that borrow the thread-local storage of parked threads, so `thread_local`,
// mutex ownership, exceptions and the sanitizers' own state all stay right. Several times faster.
// It needs x86-64 with FSGSBASE, and REFRACE_NO_FIBERS not set.
bool fibers_available();
Switcher& fiber_switcher();

// Gives the calling thread the name by which sanitizer reports tell the program's threads apart.
void name_this_thread(ThreadId thread);

}  // namespace refrace
