#include "sched/run_log.hpp"

namespace refrace {

void Trace::add(ThreadId thread, const Access& access, std::uint32_t clock) {
  constexpr std::uint32_t kLongestSpin = 8;
  // A bulk operation or a livelock would otherwise fill the trace, and the report.
  constexpr std::uint32_t kMostBetweenEvents = 32;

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
  if (count_ == entries_.size() || (crowded && access.act != Act::Wait)) {
    ++entries_[count_ - 1].omitted;
    return;
  }
  entries_[count_++] = {access, thread, clock, 0, 0};
}

}  // namespace refrace
