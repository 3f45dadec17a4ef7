#include "cli/bench/amend.hpp"

#include <fmt/format.h>

#include "cli/errors.hpp"

namespace refrace::bench {
namespace {

// A baseline names one machine for all its times.
void carry_over(Measurement measurement, const Results& from, Results& to) {
  if (from.machine != to.machine || from.threads != to.threads) measurement.times = {};
  to.measurements.push_back(std::move(measurement));
}

}  // namespace

Results replace_measured(const Results& old, Results fresh, const Effort& effort) {
  const std::map<std::string, Build> measured = fresh.builds;
  for (const Measurement& each : old.measurements) {
    const Build& then = old.builds.at(each.target);
    if (const auto now = measured.find(each.target); now != measured.end()) {
      if (effort.covers(each.operation)) continue;
      if (now->second.compiler != then.compiler) {
        throw UsageError(fmt::format(
            "--save: the baseline has {} from another compiler, {}; save it without --only",
            each.target, then.compiler));
      }
    }
    fresh.builds.emplace(each.target, then);
    carry_over(each, old, fresh);
  }
  return fresh;
}

bool fill_gaps(Results& baseline, const Results& fresh) {
  bool changed = false;
  for (const auto& [target, now] : fresh.builds) {
    Build& then = baseline.builds[target];
    if (then.compiler == now.compiler) continue;
    then = now;
    changed = true;
    for (Measurement& old : baseline.measurements) {
      const Measurement* same = fresh.find(target, old.operation);
      if (old.target == target && same != nullptr)
        old.counts.instructions = same->counts.instructions;
    }
  }
  for (const Measurement& each : fresh.measurements) {
    if (baseline.find(each.target, each.operation) != nullptr) continue;
    carry_over(each, fresh, baseline);
    changed = true;
  }
  return changed;
}

}  // namespace refrace::bench
