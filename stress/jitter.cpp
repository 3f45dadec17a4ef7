#include "stress/jitter.hpp"

#include "stress/futex.hpp"

namespace refrace {

// A short spin lets another core into the window, and a sleep another thread of this core. There is
// no yield: on a busy machine that gives a whole time slice to some other process.
void Jitter::step() {
  constexpr std::uint32_t kLongestSpin = 256;
  constexpr std::uint32_t kLongestSleepMicroseconds = 60;
  if (period_ == 0) return;
  // A thread that spins is likely to be waiting for one that we have put to sleep.
  const bool spinning = ++stalled_ % kLongestSpin == 0;
  if (!spinning && random_.below(period_) != 0) return;
  if (spinning || (sleeps_left_ > 0 && random_.percent(50))) {
    sleeps_left_ -= spinning ? 0 : 1;
    sleep_for(std::chrono::microseconds(random_.between(5, kLongestSleepMicroseconds)));
    return;
  }
  for (std::uint32_t turns = random_.below(2U << random_.below(11)); turns > 0; --turns) {
    asm volatile("");
  }
}

}  // namespace refrace
