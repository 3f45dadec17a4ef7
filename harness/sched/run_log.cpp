#include "sched/run_log.hpp"

#include <algorithm>

namespace refrace {

void Trace::add(ThreadId thread, const Access& access, std::uint32_t clock) {
  constexpr std::uint32_t kLongestSpin = 8;
  // A bulk operation or a livelock would otherwise fill the trace, and the report.
  constexpr std::uint32_t kMostBetweenEvents = 32;
  // What goes wrong in a long run of accesses is mostly at its end.
  constexpr std::uint32_t kLatestKept = 16;

  for (std::uint32_t back = 1; back <= count_ && back <= kLongestSpin; ++back) {
    TraceEntry& earlier = entries_[count_ - back];
    if (earlier.clock != clock || earlier.access.changes() || access.changes()) break;
    if (earlier.thread == thread && earlier.access == access) {
      ++earlier.repeats;
      return;
    }
  }
  const bool crowded =
      count_ >= kMostBetweenEvents && entries_[count_ - kMostBetweenEvents].clock == clock;
  if (crowded && entries_[count_ - kLatestKept].access.act != Act::Wait) {
    const auto oldest = entries_.begin() + (count_ - kLatestKept);
    oldest[-1].omitted += 1 + oldest->repeats + oldest->omitted;
    std::shift_left(oldest, oldest + kLatestKept, 1);
    --count_;
  }
  if (count_ == entries_.size()) {
    ++entries_[count_ - 1].omitted;
    return;
  }
  entries_[count_++] = {access, thread, clock, 0, 0};
}

}  // namespace refrace
