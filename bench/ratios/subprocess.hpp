#pragma once

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "cli/base/process.hpp"

namespace refrace::ratios {

inline const fs::path kHere = REFRACE_SOURCE_DIR "/bench/ratios";

inline std::string output_of(const Launch& launch) {
  const Finished run = run_process(launch);
  if (run.status != 0)
    throw std::runtime_error(launch.arguments[0] + " failed:\n" + run.err + run.out);
  return run.out;
}

inline nlohmann::json ask_refrace(std::vector<std::string> arguments,
                                  const std::map<std::string, std::string>& environment = {}) {
  arguments.insert(arguments.begin(), installation() / "bin/refrace");
  arguments.emplace_back("--json");
  return nlohmann::json::parse(output_of({.arguments = arguments, .environment = environment}));
}

}  // namespace refrace::ratios
