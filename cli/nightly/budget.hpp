// What one stage of a night may spend, and how its searches share that.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace refrace {

struct Budget {
  std::optional<double> seconds;
  std::uint64_t executions = 0;  // 0 is no limit

  Budget part(double share) const {
    const auto scaled = static_cast<std::uint64_t>(static_cast<double>(executions) * share);
    return {seconds ? std::optional(*seconds * share) : std::nullopt,
            executions == 0 ? 0 : scaled + 1};
  }

  // What is left. That is one execution at least, since none would be no limit.
  Budget after(double seconds_used, std::uint64_t executions_used) const {
    return {seconds ? std::optional(std::max(*seconds - seconds_used, 0.0)) : std::nullopt,
            executions == 0 ? 0 : executions - std::min(executions_used, executions - 1)};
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

// Shares a budget among searches, with most for those whose coverage still grows: stride
// scheduling (Waldspurger and Weihl, 1995), with weights that follow the growth.
class TimeShare {
 public:
  // How much more the search that grows fastest gets than one that has stopped.
  static constexpr double kMostWeight = 8;

  TimeShare(std::size_t searches, std::uint32_t jobs) : searches_(searches), jobs_(jobs) {}

  // Whose turn it is, which is then under way. Nothing if all have as many as they should.
  std::optional<std::size_t> begin_turn();
  void end_turn(std::size_t search, double cost, std::size_t new_features);
  void retire(std::size_t search) { searches_[search].retired = true; }

  bool has_had_turn(std::size_t search) const { return searches_[search].cost > 0; }
  bool all_have_begun() const;

 private:
  struct Growth {
    double cost;  // by then
    std::size_t features;
  };

  struct Search {
    double cost = 0;
    double weighted_cost = 0;
    std::vector<Growth> growth;
    std::uint32_t turns_under_way = 0;
    bool retired = false;

    double recent_rate() const;
  };

  std::vector<double> weights() const;

  std::vector<Search> searches_;
  std::uint32_t jobs_;
};

}  // namespace refrace
