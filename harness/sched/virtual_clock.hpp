// The time of scheduled threads. It never goes back, not even between executions, since the target
// may keep a reading.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace refrace {

using Nanoseconds = std::int64_t;

inline constexpr Nanoseconds kNever = std::numeric_limits<Nanoseconds>::max();
inline constexpr Nanoseconds kMicrosecond = 1000;
inline constexpr Nanoseconds kMillisecond = 1000 * kMicrosecond;
inline constexpr Nanoseconds kSecond = 1000 * kMillisecond;
inline constexpr Nanoseconds kHour = 3600 * kSecond;
inline constexpr Nanoseconds kYear = kHour * 24 * 365;

class VirtualClock {
 public:
  // Far from 0, as on a machine that has been up for long.
  static constexpr Nanoseconds kStart = 5 * kYear;

  // On a whole minute, well after the last one, so that it goes much as in a fresh process.
  // That minute is `earliest` or later, counted from the start, and is returned.
  std::uint32_t begin_execution(std::uint32_t earliest) {
    constexpr Nanoseconds kMinute = 60 * kSecond;
    if (std::exchange(watched_, false)) now_ = (now_ / kMinute + 2) * kMinute;
    // Only a plain fuzzer, which has no fresh process to go on in, comes this far.
    if (now_ >= kEnd) now_ = kStart;
    advance_to(kStart + earliest * kMinute);
    return (now_ - kStart) / kMinute;
  }

  Nanoseconds read() {
    watched_ = true;
    return now_;
  }
  // Whether this execution could tell that time passes.
  bool is_watched() const { return watched_; }
  void advance_to(Nanoseconds time) { now_ = std::clamp(time, now_, kEnd); }

  // The processor time: what has passed while some thread was running.
  Nanoseconds busy() const { return busy_; }
  void count_as_busy(Nanoseconds duration) { busy_ = std::min(busy_ + duration, kEnd); }

  // A deadline so far ahead stands for none.
  bool will_reach(Nanoseconds deadline) const {
    return deadline < std::min(now_ + 10 * kYear, kEnd);
  }
  bool is_old() const { return now_ > kEnd / 2; }

 private:
  // With the date added, a count of nanoseconds still fits.
  static constexpr Nanoseconds kEnd = 150 * kYear;

  Nanoseconds now_ = kStart;
  Nanoseconds busy_ = 0;
  bool watched_ = false;
};

// One for the process, since the target reads it before there is any scheduler.
inline constinit VirtualClock virtual_clock;

// Set in the environment of a worker whose threads will run freely, and so by the real clock.
inline constexpr const char* kFreeThreadsVariable = "REFRACE_FREE_THREADS";

}  // namespace refrace
