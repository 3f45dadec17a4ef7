// The paths among a compiler's arguments.
#pragma once

#include <functional>

#include "cli/targets/compiler_options.hpp"

namespace refrace {

// `change` is told whether a path that leads to no file may be a name to be searched for.
using PathChange = std::function<std::string(const fs::path& path, bool may_be_a_name)>;
Arguments change_paths(const Arguments& arguments, const PathChange& change);

// The arguments that mean anywhere what these mean in `base`, with response files read in.
Arguments with_absolute_paths(const Arguments& arguments, const fs::path& base);
// Absolute paths become relative to `base`, but for those of the system.
Arguments with_relative_paths(const Arguments& arguments, const fs::path& base);
std::string portable_path(const fs::path& path, const fs::path& base);

}  // namespace refrace
