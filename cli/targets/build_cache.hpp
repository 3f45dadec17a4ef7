// Runs compilers and linkers only when what they read has changed. The cache is in REFRACE_CACHE,
// or else in refrace/ under XDG_CACHE_HOME or ~/.cache. Several refraces may share it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/targets/compiler_arguments.hpp"

namespace refrace {

struct BuildStep {
  Arguments arguments;  // without -o
  std::string output_name;
  // Make the tool list the files that it read, as for make. The last is replaced by the list's
  // path.
  Arguments dependency_arguments;
};

// The compiler pass, and the flag that loads one. A step with that flag depends on the file.
fs::path installed_pass();
std::string pass_flag(const fs::path& pass = installed_pass());

fs::path cache_root();
// Differs whenever the file has changed.
std::string state_of(const std::string& path);

fs::path output_of(const BuildStep& step);
// The files that the step which made `output` read.
std::set<fs::path> inputs_of(const fs::path& output);
// The files that went into a step's output, directly or by way of other steps.
std::set<fs::path> files_behind(const fs::path& output);

// In parallel. Returns what the first step to fail printed.
std::optional<std::string> bring_up_to_date(const std::vector<BuildStep>& steps,
                                            const std::string& activity);

}  // namespace refrace
