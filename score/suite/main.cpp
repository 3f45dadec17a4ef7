// refrace-score-tests: measures how well `refrace test` finds the bugs of ordinary tests. See
// docs/scoreboard.md.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/base/errors.hpp"
#include "table.hpp"

namespace refrace::score::suite {
namespace {

struct Options {
  std::vector<std::string> names;
  std::string refrace = installation() / "bin/refrace";
  std::string root = REFRACE_SOURCE_DIR;
  std::string folder = installation() / "scoreboard-tests";
  unsigned seeds = 5;
  unsigned seconds = 10;
  unsigned jobs = 0;
  std::uint64_t twin_executions = 20'000;
  bool no_native = false;
};

void declare(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("tests", options.names, "The tests to measure (default: all)")->default_str("");
  app.add_option("--refrace", options.refrace, "The command to measure")->check(CLI::ExistingFile);
  app.add_option("--root", options.root, "The project's sources")->check(CLI::ExistingDirectory);
  app.add_option("--dir", options.folder, "Where reproducers and native builds are kept");
  app.add_option("--seeds", options.seeds, "Searches of each test")->check(CLI::Range(1, 1000));
  app.add_option("--time", options.seconds, "Seconds for each search, and for the native reruns")
      ->check(CLI::Range(1, 86400));
  app.add_option("--jobs", options.jobs, "Workers for each search (default: as refrace chooses)")
      ->check(CLI::PositiveNumber)
      ->default_str("");
  app.add_option("--twin-executions", options.twin_executions, "Executions for each twin")
      ->check(CLI::PositiveNumber);
  app.add_flag("--no-native", options.no_native, "Leave out the reruns under ThreadSanitizer");
}

Row measure(const PlantedTest& test, const Options& options) {
  const Searcher searcher{.refrace = fs::canonical(options.refrace),
                          .folder = fs::absolute(options.folder),
                          .jobs = options.jobs};
  Row row{.test = test};
  for (unsigned seed = 1; seed <= options.seeds; ++seed) {
    row.searches.push_back(searcher.find_bug(test, seed, options.seconds));
  }
  row.twin = searcher.check_twin(test, options.twin_executions);
  if (!options.no_native) row.native = rerun_natively(test, searcher.folder, options.seconds);
  return row;
}

// True if every bug was found as expected, and every twin is clean.
bool print_scoreboard(const Options& options) {
  std::vector<Row> rows;
  for (const PlantedTest& test : load_tests(fs::canonical(options.root), options.names)) {
    rows.push_back(measure(test, options));
  }
  fmt::print("{}", markdown_table(rows));
  return std::ranges::all_of(rows, &Row::passed);
}

}  // namespace
}  // namespace refrace::score::suite

int main(int argc, char** argv) {
  CLI::App app("Measures how well `refrace test` finds planted bugs, and prints a Markdown table.");
  try {
    refrace::score::suite::Options options;
    refrace::score::suite::declare(app, options);
    app.parse(argc, argv);
    return refrace::score::suite::print_scoreboard(options) ? 0 : 1;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : refrace::kBadUsage;
  } catch (const std::exception& error) {
    fmt::print(stderr, "refrace-score-tests: {}\n", error.what());
    return refrace::kBadUsage;
  }
}
