// Runs compilers and linkers only when what they read has changed. The cache is in REFRACE_CACHE,
// or else in refrace/ under XDG_CACHE_HOME or ~/.cache. Several refraces may share it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/compiler_arguments.hpp"

namespace refrace {

struct BuildStep {
  Arguments arguments;  // without -o
  std::string output_name;
  // Make the tool list the files that it read, as for make. The last is replaced by the list's
  // path.
  Arguments dependency_arguments;
};

fs::path cache_root();
// Differs whenever the file has changed.
std::string state_of(const std::string& path);

fs::path output_of(const BuildStep& step);

// In parallel. Returns what the first step to fail printed.
std::optional<std::string> bring_up_to_date(const std::vector<BuildStep>& steps,
                                            const std::string& activity);

}  // namespace refrace
