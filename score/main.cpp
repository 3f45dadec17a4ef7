// refrace-score: measures how well refrace finds the planted faults. See docs/scoreboard.md.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/base/errors.hpp"
#include "runner.hpp"
#include "table.hpp"

namespace refrace::score {
namespace {

struct Options {
  std::vector<std::string> names;
  std::string refrace = installation() / "bin/refrace";
  std::string root = REFRACE_SOURCE_DIR;
  std::string folder = installation() / "scoreboard";
  unsigned seeds = 5;
  unsigned seconds = 60;
  std::uint64_t executions = 0;
  std::uint64_t twin_executions = 200'000;
  bool compare = false;
  bool again = false;
};

void declare(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("faults", options.names, "The faults to measure (default: all)")->default_str("");
  app.add_option("--refrace", options.refrace, "The command to measure")->check(CLI::ExistingFile);
  app.add_option("--root", options.root, "The project's sources")->check(CLI::ExistingDirectory);
  app.add_option("--dir", options.folder, "Where results and reproducers are kept");
  app.add_option("--seeds", options.seeds, "Runs for each fault")->check(CLI::Range(1, 1000));
  auto* time = app.add_option("--time", options.seconds, "Seconds for each run")
                   ->check(CLI::Range(1, 86400));
  app.add_option("--executions", options.executions, "Bound each run by executions instead")
      ->check(CLI::PositiveNumber)
      ->excludes(time);
  app.add_option("--twin-executions", options.twin_executions, "Executions for each twin")
      ->check(CLI::PositiveNumber);
  app.add_flag("--compare", options.compare, "Add plain stress, and check without coverage");
  app.add_flag("--again", options.again, "Ignore the results of earlier runs");
}

std::vector<Fault> select_faults(const Options& options) {
  std::vector<Fault> all = load_faults(options.root);
  if (options.names.empty()) return all;
  std::vector<Fault> selected;
  for (const std::string& name : options.names) {
    const auto fault = std::ranges::find(all, name, &Fault::name);
    if (fault == all.end()) throw UsageError("targets/faults lists no fault called " + name);
    selected.push_back(*fault);
  }
  return selected;
}

// One worker, so that a seed fixes the executions, and seconds are those of one core.
Arguments search_options(unsigned seed, const char* limit, std::uint64_t amount) {
  return {"--jobs", "1", "--seed", std::to_string(seed), limit, std::to_string(amount)};
}

Row measure(const Runner& runner, const Fault& fault, const Options& options) {
  const auto run = [&](const Trial& trial) {
    return options.again ? runner.run(fault, trial) : runner.resume(fault, trial);
  };
  Row row{.fault = fault};
  for (unsigned seed = 1; seed <= options.seeds; ++seed) {
    const Arguments search = options.executions != 0
                                 ? search_options(seed, "--executions", options.executions)
                                 : search_options(seed, "--time", options.seconds);
    row.checks.push_back(run({fmt::format("seed-{}", seed), "check", search}));
  }
  if (fault.has_twin()) {
    const Arguments search = search_options(1, "--executions", options.twin_executions);
    row.twin.push_back(run({"twin", "check", search, /*twin=*/true}));
  }
  if (options.compare) {
    constexpr unsigned kSeconds = 10;
    const Arguments stress = {"--no-jitter", "--seed", "1", "--time", std::to_string(kSeconds)};
    Arguments blind = search_options(1, "--time", kSeconds);
    blind.emplace_back("--no-coverage");
    row.comparisons = {run({"stress", "stress", stress}), run({"no-coverage", "check", blind})};
  }
  return row;
}

// True if every fault was found as expected, and every twin is clean.
bool print_scoreboard(const Options& options) {
  const Runner runner(options.refrace, options.root, options.folder);
  std::vector<Row> rows;
  for (const Fault& fault : select_faults(options)) rows.push_back(measure(runner, fault, options));
  fmt::print("{}", markdown_table(rows));
  return std::ranges::all_of(rows, &Row::passed);
}

}  // namespace
}  // namespace refrace::score

int main(int argc, char** argv) {
  CLI::App app("Measures how well refrace finds the planted faults, and prints a Markdown table.");
  try {
    refrace::score::Options options;
    refrace::score::declare(app, options);
    app.parse(argc, argv);
    return refrace::score::print_scoreboard(options) ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : refrace::kBadUsage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "refrace-score: {}\n", error.what());
    return refrace::kBadUsage;
  }
}
