// Makes sense of the arguments that a user gives for the compiler.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

using Arguments = std::vector<std::string>;

// `change` gets the option, or nothing for a file, and the path.
Arguments change_paths(Arguments arguments,
                       const std::function<std::string(std::string_view, const fs::path&)>& change);
// Paths in the arguments that are relative to `base` become absolute.
Arguments with_absolute_paths(Arguments arguments, const fs::path& base);
// Absolute paths become relative to `base`, but for those of the system.
Arguments with_relative_paths(Arguments arguments, const fs::path& base);
std::string portable_path(const fs::path& path, const fs::path& base);

struct SortedArguments {
  std::vector<fs::path> sources;
  Arguments common;  // for compiling and for linking
  Arguments link;
};

// Throws UsageError for a file that is not there.
SortedArguments sort_arguments(const Arguments& arguments);

bool is_source(const fs::path& path);
// Or in another language that is not C++.
bool is_c_source(const fs::path& path);

}  // namespace refrace
