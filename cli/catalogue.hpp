// From what a user calls a target to what must be compiled.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/compiler_arguments.hpp"

namespace refrace {

struct Target {
  std::string name;  // in the catalogue; empty for an adapter given by its path
  std::string description;
  fs::path adapter;
  Arguments own_flags;                       // the catalogue's
  Arguments user_flags;                      // from the command line or a reproducer
  std::map<std::string, std::string> notes;  // by kind of finding
};

std::vector<Target> built_in_targets();

// `given` is a name, or an adapter's path relative to `base`, like the paths in `flags`. Throws
// UsageError.
Target find_target(const std::string& given, const Arguments& flags, const fs::path& base);

}  // namespace refrace
