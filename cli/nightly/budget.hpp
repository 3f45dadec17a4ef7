// What one stage of a night may spend.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace refrace {

struct Budget {
  std::optional<double> seconds;
  std::uint64_t executions = 0;  // 0 is no limit

  Budget part(double share) const {
    const auto scaled = static_cast<std::uint64_t>(static_cast<double>(executions) * share);
    return {seconds ? std::optional(*seconds * share) : std::nullopt,
            executions == 0 ? 0 : scaled + 1};
  }

  bool is_spent(double seconds_used, std::uint64_t executions_used = 0) const {
    return (seconds && seconds_used >= *seconds) ||
           (executions != 0 && executions_used >= executions);
  }
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - started_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point started_ = Clock::now();
};

}  // namespace refrace
