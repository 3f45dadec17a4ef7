// Random delays at the hooks. The window of a race is a few instructions, which a thread that is
// left alone is through before another core can act, and in which it is almost never preempted.
#pragma once

#include <cstdint>

#include "program/random.hpp"

namespace refrace {

// One thread's, for one round.
class Jitter {
 public:
  Jitter() = default;
  // It delays at one step in `period`, and at none if that is 0.
  Jitter(std::uint64_t seed, std::uint32_t period, std::uint32_t sleeps)
      : random_(seed), period_(period), sleeps_left_(sleeps) {}

  void step();
  // Never on a thread that is left alone, whose answers may be compared with another target's.
  bool fails_allocation() { return period_ != 0 && random_.percent(5); }
  void progress() { stalled_ = 0; }

 private:
  Random random_{0};
  std::uint32_t period_ = 0;
  std::uint32_t sleeps_left_ = 0;
  std::uint32_t stalled_ = 0;  // steps since the thread last completed something
};

}  // namespace refrace
