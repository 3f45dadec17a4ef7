#include "runner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/process.hpp"

namespace refrace::score {
namespace {

using nlohmann::json;

fs::file_time_type newest_change(const fs::path& refrace, const fs::path& root) {
  auto newest = fs::last_write_time(refrace);
  const fs::path engine = refrace.parent_path() / "../lib/refrace";
  for (const fs::path& folder : {engine, root / "harness/api", root / "runtime", root / "targets",
                                 root / "corpus/runtime"}) {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) newest = std::max(newest, entry.last_write_time());
    }
  }
  return newest;
}

}  // namespace

Runner::Runner(const fs::path& refrace, const fs::path& root, const fs::path& catalogue)
    : refrace_(fs::canonical(refrace)),
      catalogue_(catalogue),
      folder_(catalogue.parent_path()),
      last_change_(newest_change(refrace_, root)) {}

fs::path Runner::record_of(const Trial& trial) const {
  return folder_ / trial.target / (trial.name + ".json");
}

Arguments Runner::command_line(const Trial& trial) const {
  const std::string target = catalogue_.string() + ":" + trial.target;
  Arguments arguments = {refrace_, trial.command, "--json"};
  if (trial.command == "replay") {
    arguments.insert(arguments.end(), {"--target", target});
  } else {
    arguments.insert(arguments.end(), {target, "--out", folder_ / trial.target / trial.name});
  }
  arguments.insert(arguments.end(), trial.options.begin(), trial.options.end());
  return arguments;
}

Result Runner::run(const Trial& trial) const {
  const Arguments arguments = command_line(trial);
  const Finished finished = run_process({.arguments = arguments});
  const json record = {{"command", arguments},
                       {"status", finished.status},
                       {"output", finished.out},
                       {"errors", finished.err}};
  write_file(record_of(trial), record.dump(1, ' ', false, json::error_handler_t::replace));

  Result result = parse_result(finished);
  fmt::print(stderr, "{} {}: {}\n", trial.target, trial.name, describe(result));
  if (result.verdict == Result::Verdict::None) {
    fmt::print(stderr, "refrace ended with status {}:\n{}", finished.status, finished.err);
  }
  return result;
}

Result Runner::resume(const Trial& trial) const {
  const fs::path file = record_of(trial);
  if (fs::exists(file) && fs::last_write_time(file) > last_change_) {
    const json record = json::parse(read_file(file));
    if (record.at("command").get<Arguments>() == command_line(trial)) {
      Result result = parse_result({record.at("status"), record.at("output"), record.at("errors")});
      if (result.verdict != Result::Verdict::None) return result;
    }
  }
  return run(trial);
}

}  // namespace refrace::score
