#include "measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace refrace::score {
namespace {

constexpr std::uint64_t kLeastForTwinInTest = 10'000;
constexpr std::uint64_t kLeastForTwin = 200'000;
constexpr std::uint64_t kCrossCheckExecutions = 1000;
constexpr unsigned kComparisonSeconds = 10;

// One worker, so that a seed fixes the executions, and seconds are those of one core.
Arguments search_options(unsigned seed, const char* limit, std::uint64_t amount) {
  return {"--jobs", "1", "--seed", std::to_string(seed), limit, std::to_string(amount)};
}

class Measurement {
 public:
  Measurement(const std::vector<Fault>& faults, const Method& method, const fs::path& corpus,
              const RunTrial& run)
      : faults_(faults), method_(method), corpus_(corpus), run_(run) {}

  Row row_of(const Fault& fault) {
    Row row{.fault = fault};
    for (unsigned seed = 1; seed <= method_.seeds; ++seed) {
      const Result& check = row.checks.emplace_back(search(fault, seed));
      if (check.found()) row.cross_checks.push_back(cross_check(fault, seed, check));
    }
    row.twin = search_twin(fault);
    if (method_.compare) row.comparisons = comparisons(fault);
    return row;
  }

 private:
  Arguments with_programs(Arguments options, const Fault& fault) const {
    if (!fault.programs.empty()) {
      // These faults are about results, which the quicker profile checks as well as the other.
      options.insert(options.end(),
                     {"--profile", "memory", "--programs", corpus_ / fault.programs});
    }
    return options;
  }

  Result search(const Fault& fault, unsigned seed) const {
    const std::uint64_t executions = method_.bounded ? fault.bound() : method_.executions;
    Arguments options = executions != 0 ? search_options(seed, "--executions", executions)
                                        : search_options(seed, "--time", method_.seconds);
    if (method_.blind) options.emplace_back("--no-coverage");
    return run_({fault.name, fmt::format("seed-{}", seed), "check", with_programs(options, fault)});
  }

  CrossCheck cross_check(const Fault& fault, unsigned seed, const Result& found) const {
    const std::string name = fmt::format("{}-{}", fault.name, seed);
    const Result replay = run_({fault.twin(), name + "-replay", "replay", {found.reproducer}});
    if (replay.clean() && found.threads <= 1) return {.replay = replay};
    Arguments options = search_options(seed, "--executions", kCrossCheckExecutions);
    options.insert(options.end(), {"--programs", found.reproducer});
    return {replay, run_({fault.twin(), name + "-schedules", "check", options})};
  }

  // A twin that got less than its fault might be clean only because the search never got there.
  std::uint64_t twin_executions(const Fault& fault) const {
    if (method_.twin_executions != 0) return method_.twin_executions;
    std::uint64_t executions = method_.bounded ? kLeastForTwinInTest : kLeastForTwin;
    for (const Fault& other : faults_) {
      if (other.twin() == fault.twin() && other.programs == fault.programs) {
        executions = std::max(executions, other.bound());
      }
    }
    return executions;
  }

  Result search_twin(const Fault& fault) {
    const auto [twin, is_new] = twins_.try_emplace({fault.twin(), fault.programs});
    if (is_new) {
      const Arguments options = search_options(1, "--executions", twin_executions(fault));
      twin->second = run_({fault.twin(), fault.programs.empty() ? "search" : fault.programs,
                           "check", with_programs(options, fault)});
    }
    return twin->second;
  }

  std::vector<Result> comparisons(const Fault& fault) const {
    const Arguments stress = {"--no-jitter", "--seed", "1", "--time",
                              std::to_string(kComparisonSeconds)};
    Arguments blind = search_options(1, "--time", kComparisonSeconds);
    blind.emplace_back("--no-coverage");
    return {run_({fault.name, "stress", "stress", stress}),
            run_({fault.name, "no-coverage", "check", blind})};
  }

  const std::vector<Fault>& faults_;
  const Method& method_;
  const fs::path& corpus_;
  const RunTrial& run_;
  std::map<std::pair<std::string, std::string>, Result> twins_;  // by name and programs
};

}  // namespace

std::vector<Row> measure(const std::vector<Fault>& faults, const Method& method,
                         const fs::path& corpus, const RunTrial& run) {
  Measurement measurement(faults, method, corpus, run);
  std::vector<Row> rows;
  rows.reserve(faults.size());
  for (const Fault& fault : faults) rows.push_back(measurement.row_of(fault));
  return rows;
}

}  // namespace refrace::score
