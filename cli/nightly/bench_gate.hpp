// The benchmark gate of a night: `refrace bench` against the campaign's baseline.
#pragma once

#include <exception>

#include "cli/bench/results.hpp"
#include "cli/nightly/night_target.hpp"

namespace refrace {

class BenchGate {
 public:
  // Measures now, while the sources are those that the night began with. The night goes on if that
  // fails. `baseline` may be null.
  BenchGate(const Outset& outset, NightTarget& night_target, const Baseline* baseline,
            bool wants_new_baseline, const Arguments& compiler_arguments);

  // Once the target's findings are known. The baseline only ever falls, so that a regression fails
  // every night and small ones add up. Throws NoVerdict if the target failed to run or its baseline
  // is lost, and UsageError if it did not build or cannot be compared.
  void conclude();

 private:
  void measure(const Baseline* baseline, const Arguments& compiler_arguments);
  void read(const std::string& output);
  // Of a change that the gate saw on `night`, and not `before`. Only findings that still fail
  // count.
  bool came_with_a_finding(const std::optional<PastNight>& before, Night night) const;
  void compare();
  void sort_gains(const std::optional<PastNight>& last);
  void save_baseline(const bench::Results& results) const;

  Outset outset_;
  FindingTracker& tracker_;
  TargetRecord& target_;
  bool starts_anew_;
  std::exception_ptr failure_;

  std::optional<bench::Results> baseline_;
  bench::Results tonight_;
  std::vector<BenchMeasurement> measurements_;
  std::vector<BenchChange> rises_;
  std::vector<BenchChange> falls_;
};

}  // namespace refrace
