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
  for (const fs::path& folder :
       {engine, root / "harness/api", root / "runtime", root / "targets"}) {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file()) newest = std::max(newest, entry.last_write_time());
    }
  }
  return newest;
}

}  // namespace

Runner::Runner(const fs::path& refrace, const fs::path& root, const fs::path& folder)
    : refrace_(fs::canonical(refrace)),
      root_(fs::canonical(root)),
      folder_(fs::absolute(folder)),
      last_change_(newest_change(refrace_, root_)) {}

fs::path Runner::record_of(const Fault& fault, const Trial& trial) const {
  return folder_ / fault.name / (trial.name + ".json");
}

fs::path Runner::copy_of_runtime(const Fault& fault) const {
  return folder_ / fault.name / "runtime";
}

// Paths are relative to targets/, as they are in targets.json.
Arguments Runner::target_arguments(const Fault& fault, bool twin) const {
  if (!fault.replacement) {
    const std::string adapter = "faults/adapters/" + fault.name + ".cpp";
    return twin ? Arguments{adapter} : Arguments{adapter, "--", "-DFAULT"};
  }
  constexpr std::string_view kRuntime = "../runtime";
  const json catalogue = json::parse(read_file(root_ / "targets/targets.json"));
  const json& target = catalogue.at("targets").at(fault.replacement->target);
  Arguments arguments = {target.at("adapter"), "--"};
  for (std::string flag : target.at("flags")) {
    if (const std::size_t at = flag.find(kRuntime); at != std::string::npos) {
      flag.replace(at, kRuntime.size(), copy_of_runtime(fault));
    }
    arguments.push_back(flag);
  }
  return arguments;
}

Arguments Runner::command_line(const Fault& fault, const Trial& trial) const {
  Arguments arguments = {refrace_, trial.command, "--json", "--out",
                         folder_ / fault.name / trial.name};
  arguments.insert(arguments.end(), trial.options.begin(), trial.options.end());
  const Arguments target = target_arguments(fault, trial.twin);
  arguments.insert(arguments.end(), target.begin(), target.end());
  return arguments;
}

Result Runner::run(const Fault& fault, const Trial& trial) const {
  if (fault.replacement) plant(*fault.replacement, root_, copy_of_runtime(fault));
  const Arguments arguments = command_line(fault, trial);
  const Finished finished = run_process({.arguments = arguments, .directory = root_ / "targets"});
  const json record = {
      {"command", arguments}, {"status", finished.status}, {"output", finished.out}};
  write_file(record_of(fault, trial), record.dump(1, ' ', false, json::error_handler_t::replace));

  Result result = parse_result(finished.status, finished.out);
  fmt::print(stderr, "{} {}: {}\n", fault.name, trial.name, describe(result));
  if (result.verdict == Result::Verdict::None) {
    fmt::print(stderr, "refrace ended with status {}:\n{}", finished.status, finished.err);
  }
  return result;
}

Result Runner::resume(const Fault& fault, const Trial& trial) const {
  const fs::path file = record_of(fault, trial);
  if (fs::exists(file) && fs::last_write_time(file) > last_change_) {
    const json record = json::parse(read_file(file));
    Result result = parse_result(record.at("status"), record.at("output"));
    const bool same_command = record.at("command").get<Arguments>() == command_line(fault, trial);
    if (same_command && result.verdict != Result::Verdict::None) return result;
  }
  return run(fault, trial);
}

}  // namespace refrace::score
