// refrace-score: measures how well refrace finds the planted faults. See docs/scoreboard.md.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/base/errors.hpp"
#include "measure.hpp"
#include "plant.hpp"
#include "runner.hpp"
#include "table.hpp"

namespace refrace::score {
namespace {

struct Options {
  std::vector<std::string> names;
  std::string refrace = installation() / "bin/refrace";
  std::string root = REFRACE_SOURCE_DIR;
  std::string folder = installation() / "scoreboard";
  Method method;
  bool deep = false;
  bool again = false;
};

void declare(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("faults", options.names, "The faults to measure (default: the scoreboard's)")
      ->default_str("");
  app.add_option("--refrace", options.refrace, "The command to measure")->check(CLI::ExistingFile);
  app.add_option("--root", options.root, "The project's sources")->check(CLI::ExistingDirectory);
  app.add_option("--dir", options.folder, "Where results and reproducers are kept");
  Method& method = options.method;
  app.add_option("--seeds", method.seeds, "Runs for each fault")->check(CLI::Range(1, 1000));
  auto* time =
      app.add_option("--time", method.seconds, "Seconds for each run")->check(CLI::Range(1, 86400));
  auto* executions =
      app.add_option("--executions", method.executions, "Bound each run by executions instead")
          ->check(CLI::PositiveNumber)
          ->excludes(time);
  app.add_flag("--bounded", method.bounded, "Bound each run by its fault's median, as the tests do")
      ->excludes(time, executions);
  app.add_option("--twin-executions", method.twin_executions,
                 "Executions for each twin (default: no fewer than its faults' bounds)")
      ->check(CLI::PositiveNumber)
      ->default_str("");
  app.add_flag("--deep", options.deep, "Measure only the deep faults");
  app.add_flag("--no-coverage", method.blind, "Search for the faults blindly");
  app.add_flag("--compare", method.compare, "Add plain stress, and check without coverage");
  app.add_flag("--again", options.again, "Ignore the results of earlier runs");
}

std::vector<Fault> select_faults(std::vector<Fault> all, const std::vector<std::string>& names) {
  if (names.empty()) {
    std::erase_if(all, [](const Fault& fault) { return !fault.programs.empty(); });
    return all;
  }
  std::vector<Fault> selected;
  for (const std::string& name : names) {
    const auto fault = std::ranges::find(all, name, &Fault::name);
    if (fault == all.end()) throw UsageError("targets/faults lists no fault called " + name);
    selected.push_back(*fault);
  }
  return selected;
}

// True if every fault was found as expected, and every twin is clean.
bool print_scoreboard(const Options& options) {
  const fs::path root = fs::canonical(options.root);
  const std::vector<Fault> all = load_faults(root);
  std::vector<Fault> selected = select_faults(all, options.names);
  if (options.deep) std::erase_if(selected, [](const Fault& fault) { return !fault.is_deep; });
  // All are planted, whichever are measured, so that every run shares one build.
  const Runner runner(options.refrace, root, plant(all, root, fs::absolute(options.folder)));
  const std::vector<Row> rows = measure(
      selected, options.method, root / "corpus/runtime",
      [&](const Trial& trial) { return options.again ? runner.run(trial) : runner.resume(trial); });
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
