// refrace-speedup: measures a default `check` beside that of an earlier build. See
// docs/performance.md.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <array>
#include <chrono>
#include <nlohmann/json.hpp>

#include "cli/base/errors.hpp"
#include "cli/base/process.hpp"
#include "score/cells.hpp"
#include "score/plant.hpp"

namespace refrace::score {
namespace {

struct Options {
  std::string earlier = installation() / "earlier";
  unsigned seeds = 5;
  unsigned rate_seconds = 20;
  unsigned fault_seconds = 60;
};

struct Check {
  nlohmann::json summary;
  double processor_seconds;
  double share;  // of a core, while it ran
};

// A build, with its own sources and planted faults.
class Side {
 public:
  Side(const fs::path& build, const fs::path& root)
      : build_(fs::canonical(build)),
        faults_(load_faults(root)),
        catalogue_(plant(faults_, fs::canonical(root), build_ / "scoreboard")) {}

  const std::vector<Fault>& faults() const { return faults_; }
  std::string target_of(const Fault& fault) const { return catalogue_.string() + ":" + fault.name; }

  void compile(const std::string& target) const { check(target, 1, "--executions", 2); }

  Check check(const std::string& target, unsigned seed, const char* limit, unsigned amount) const {
    using Clock = std::chrono::steady_clock;
    const double used_before = children_seconds();
    const Clock::time_point began = Clock::now();
    const Finished run =
        run_process({.arguments = {build_ / "bin/refrace", "check", target, "--json", "--jobs", "1",
                                   "--seed", std::to_string(seed), limit, std::to_string(amount),
                                   "--out", build_ / "bench/findings"},
                     .environment = {{"REFRACE_CACHE", build_ / "cache"}}});
    const double used = children_seconds() - used_before;
    const double took = std::chrono::duration<double>(Clock::now() - began).count();
    auto summary = nlohmann::json::parse(run.out, nullptr, /*allow_exceptions=*/false);
    if (!summary.is_object()) throw std::runtime_error(target + " has no verdict:\n" + run.err);
    return {std::move(summary), used, used / took};
  }

 private:
  fs::path build_;
  std::vector<Fault> faults_;
  fs::path catalogue_;
};

// The earlier first.
using Sides = std::array<Side, 2>;

void print_rates(const Sides& sides, const Options& options) {
  fmt::print("{}{}",
             line({"Target", "Executions a second, earlier", "Now", "Ratio",
                   "Operations an execution, earlier", "Now"}),
             line(std::vector<std::string>(6, "---")));
  for (const char* target : {"std-shared-ptr", "runtime-lockfree", "runtime-spinlock"}) {
    std::vector<double> rates;
    std::vector<double> lengths;
    for (const Side& side : sides) {
      side.compile(target);
      const Check check = side.check(target, 1, "--time", options.rate_seconds);
      const double executions = check.summary.at("executions");
      double operations = 0;
      for (const auto& calls : check.summary.at("operations")) operations += calls.get<double>();
      rates.push_back(executions / check.processor_seconds);
      lengths.push_back(operations / executions);
    }
    fmt::print(
        "{}", line({fmt::format("`{}`", target), number(rates[0], 0), number(rates[1], 0),
                    number(rates[1] / rates[0], 2), number(lengths[0], 1), number(lengths[1], 1)}));
  }
}

// A report has the time by the clock, apart from shrinking. A miss counts as all of its search.
double seconds_to_find(const Check& check) {
  const auto& findings = check.summary.at("findings");
  const double seconds =
      findings.empty() ? check.summary.at("seconds") : findings.front().at("found_after_seconds");
  return seconds * check.share;
}

void print_times_to_find(const Sides& sides, const Options& options) {
  fmt::print("\n{}{}", line({"Fault", "Median seconds, earlier", "Now"}),
             line(std::vector<std::string>(3, "---")));
  std::array<double, 2> sum_of_medians{};
  std::array<double, 2> sum_of_means{};
  std::array<unsigned, 2> misses{};
  unsigned faults = 0;
  for (const Fault& fault : sides[0].faults()) {
    if (!fault.programs.empty()) continue;
    ++faults;
    std::vector<std::string> cells = {"`" + fault.name + "`"};
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const std::string target = sides[i].target_of(fault);
      sides[i].compile(target);
      std::vector<double> times;
      for (unsigned seed = 1; seed <= options.seeds; ++seed) {
        const Check check = sides[i].check(target, seed, "--time", options.fault_seconds);
        misses[i] += check.summary.at("findings").empty() ? 1 : 0;
        sum_of_means[i] += times.emplace_back(seconds_to_find(check)) / options.seeds;
      }
      sum_of_medians[i] += median(times);
      cells.push_back(number(median(times), 2));
    }
    fmt::print("{}", line(cells));
    std::fflush(stdout);
  }
  const auto print_total = [&](const char* what, const std::array<double, 2>& seconds) {
    fmt::print("The {} of {} faults add up to {:.1f} s earlier and {:.1f} s now: {:.2f}.\n", what,
               faults, seconds[0], seconds[1], seconds[1] / seconds[0]);
  };
  fmt::print("\n");
  print_total("medians", sum_of_medians);
  print_total("means", sum_of_means);
  fmt::print("Runs that found nothing: {} earlier and {} now.\n", misses[0], misses[1]);
}

}  // namespace
}  // namespace refrace::score

int main(int argc, char** argv) {
  using namespace refrace::score;
  CLI::App app("Measures a default check beside that of an earlier build, by processor time.");
  try {
    Options options;
    app.option_defaults()->always_capture_default();
    app.add_option("--earlier", options.earlier, "The folder that build-earlier.sh has filled");
    app.add_option("--rate-time", options.rate_seconds, "Seconds for each rate")
        ->check(CLI::PositiveNumber);
    app.add_option("--seeds", options.seeds, "Runs for each fault; 0 measures only the rates");
    app.add_option("--time", options.fault_seconds, "Seconds for each of those")
        ->check(CLI::PositiveNumber);
    app.parse(argc, argv);
    const Sides sides = {Side(options.earlier + "/build", options.earlier + "/source"),
                         Side(refrace::installation(), REFRACE_SOURCE_DIR)};
    print_rates(sides, options);
    if (options.seeds != 0) print_times_to_find(sides, options);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : refrace::kBadUsage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "refrace-speedup: {}\n", error.what());
    return refrace::kBadUsage;
  }
}
