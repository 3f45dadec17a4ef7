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
  // Later than any reading of the real clock that a static initialiser took.
  static constexpr Nanoseconds kStart = 5 * kYear;

  // On a whole minute, well after the last one, so that it goes much as in a fresh process.
  void begin_execution() {
    constexpr Nanoseconds kMinute = 60 * kSecond;
    if (std::exchange(watched_, false)) now_ = (now_ / kMinute + 2) * kMinute;
    // Only a plain fuzzer, which has no fresh process to go on in, comes this far.
    if (now_ >= kEnd) now_ = kStart;
  }

  Nanoseconds read() {
    watched_ = true;
    return now_;
  }
  // Whether this execution could tell that time passes.
  bool is_watched() const { return watched_; }
  void advance_to(Nanoseconds time) { now_ = std::clamp(time, now_, kEnd); }

  // A deadline so far ahead stands for none.
  bool will_reach(Nanoseconds deadline) const {
    return deadline < std::min(now_ + 10 * kYear, kEnd);
  }
  bool is_old() const { return now_ > kEnd / 2; }

 private:
  // With the date added, a count of nanoseconds still fits.
  static constexpr Nanoseconds kEnd = 150 * kYear;

  Nanoseconds now_ = kStart;
  bool watched_ = false;
};

}  // namespace refrace
