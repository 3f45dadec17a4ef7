// The benchmark gate of a night: `refrace bench` against the campaign's baseline.
#pragma once

#include "cli/nightly/night_target.hpp"

namespace refrace {

// Its members throw NoVerdict if the target fails to run, and UsageError if it does not build or
// cannot be compared.
class BenchGate {
 public:
  BenchGate(TargetRecord& target, const Folder& folder, Night night,
            const Arguments& compiler_arguments)
      : target_(target), folder_(folder), night_(night), compiler_arguments_(compiler_arguments) {}

  // The baseline stays, so that a regression fails every night and small ones add up. It only gains
  // what it could not judge tonight.
  void compare(const Baseline& baseline);
  void save_new_baseline();
  // Tonight's costs may be a regression, so they must not take its place.
  void report_lost_baseline();

 private:
  void bench(const Arguments& options);

  TargetRecord& target_;
  const Folder& folder_;
  Night night_;
  const Arguments& compiler_arguments_;
};

}  // namespace refrace
