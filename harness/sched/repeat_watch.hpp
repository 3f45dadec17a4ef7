// Tells a loop that cannot end from a long one, in a test, where nothing marks what is complete.
// While no memory but the threads' own stacks changes, a thread whose registers and stack come back
// to what they were will go round for ever.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sched/thread_set.hpp"

namespace refrace {

class RepeatWatch {
 public:
  void reset() { threads_.clear(); }
  // At a step of the calling thread's.
  void look(ThreadId thread, const void* stack_top);
  bool all_repeat(const ThreadSet& threads) const;
  // Those that have made a step.
  ThreadSet seen() const;

 private:
  struct Thread {
    std::vector<std::uint64_t> states;
    bool repeats = false;  // as of its latest step
  };

  std::map<ThreadId, Thread> threads_;
};

}  // namespace refrace
