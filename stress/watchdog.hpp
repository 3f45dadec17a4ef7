// Tells a hang of free-running threads from a slow machine, and finds out where they hang.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <span>
#include <vector>

#include "protocol/free_run_log.hpp"

namespace refrace {

// What a thread shows the watchdog. Relaxed throughout: these guard no data, and a hang is judged
// over seconds.
struct Watched {
  ThreadId id = 0;
  std::atomic<pid_t> kernel_id = 0;
  std::atomic<bool> active = false;  // it should be getting somewhere
  std::atomic<std::uint64_t> completions = 0;

  void set_active(bool now) { active.store(now, std::memory_order_relaxed); }
  // Only on the thread itself.
  void progress() {
    completions.store(completions.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
};

class Watchdog {
 public:
  static constexpr std::chrono::milliseconds kBetweenLooks{50};

  explicit Watchdog(std::span<Watched* const> threads) : threads_(threads) {}

  // One look. It is a hang when nothing has completed for three seconds' worth of looks, and in
  // the last second's no active thread was stopped, or merely waiting for a processor or a disk.
  bool sees_hang();
  // After a hang. The threads that it asks never run again.
  void record_stacks(FreeRunLog& log) const;

 private:
  bool all_are_stuck() const;
  bool has_spun(std::size_t index, double processor_seconds) const;

  std::span<Watched* const> threads_;
  std::uint64_t completions_ = 0;
  std::uint32_t idle_looks_ = 0;
  std::uint32_t stuck_looks_ = 0;
  std::vector<double> seconds_at_stall_;  // of processor time, by thread
};

}  // namespace refrace
