#include "search.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/base/errors.hpp"

namespace refrace::score::suite {
namespace {

std::uint64_t count_decisions(const std::string& reproducer) {
  std::istringstream lines(reproducer);
  std::uint64_t decisions = 0;
  bool in_schedule = false;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == std::string::npos || line[indent] == '#') continue;
    if (indent == 0) {
      in_schedule = line.starts_with("schedule:");
    } else if (in_schedule) {
      ++decisions;
    }
  }
  return decisions;
}

Search parse_search(const Finished& run) {
  const auto summary = nlohmann::json::parse(run.out, nullptr, /*allow_exceptions=*/false);
  if (!summary.is_object() || !summary.contains("findings")) return {};
  const auto& findings = summary.at("findings");
  if (run.status == kNothingFound && findings.empty() && summary.at("executions") != 0) {
    return {.verdict = Search::Verdict::Clean};
  }
  if (run.status != kFound || findings.empty()) return {};
  const auto& first = findings.front();
  const std::string reproducer = first.at("reproducer");
  return {.verdict = Search::Verdict::Found,
          .kind = first.at("kind"),
          .seconds = first.at("found_after_seconds"),
          .executions = first.at("found_after_executions"),
          .decisions = count_decisions(read_file(reproducer))};
}

std::string describe(const Search& search) {
  if (!search.found()) return search.clean() ? "clean" : "no verdict";
  return fmt::format("{} after {:.2f} s and {} executions, {} lines of schedule", search.kind,
                     search.seconds, search.executions, search.decisions);
}

}  // namespace

Search Searcher::find_bug(const PlantedTest& test, unsigned seed, unsigned seconds) const {
  return run(test, Variant::Faulty, fmt::format("seed-{}", seed),
             {"--time", std::to_string(seconds), "--seed", std::to_string(seed)});
}

Search Searcher::check_twin(const PlantedTest& test, std::uint64_t executions) const {
  return run(test, Variant::Twin, "twin",
             {"--executions", std::to_string(executions), "--seed", "1"});
}

Search Searcher::run(const PlantedTest& test, Variant variant, const std::string& name,
                     const std::vector<std::string>& options) const {
  std::vector<std::string> arguments = {refrace, "test", test.file};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(), {"--json", "--out", folder / test.name() / name});
  if (jobs != 0) arguments.insert(arguments.end(), {"--jobs", std::to_string(jobs)});

  const Finished finished = run_process(launch_of(variant, arguments));
  Search search = parse_search(finished);
  fmt::print(stderr, "{} {}: {}\n", test.name(), name, describe(search));
  if (search.verdict == Search::Verdict::None) {
    fmt::print(stderr, "refrace ended with status {}:\n{}", finished.status, finished.err);
  }
  return search;
}

}  // namespace refrace::score::suite
