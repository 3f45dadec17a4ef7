// Sorts the arguments that a user gives for the compiler by the step that they are for.
#pragma once

#include <string>
#include <vector>

#include "cli/targets/argument_paths.hpp"

namespace refrace {

struct SourceFile {
  fs::path path;
  std::string language;  // as -x named it; empty if its extension does

  // Or in another language that is not C++.
  bool is_c() const;
};

struct SortedArguments {
  std::vector<SourceFile> sources;
  Arguments common;     // for compiling and for linking
  Arguments standards;  // each a -std=, for the sources of its language
  Arguments link;
  std::vector<fs::path> linked_files;     // these are in `link` too
  std::vector<fs::path> library_folders;  // and so are these
};

// Each list is a command line of its own: a -x ends with it. Throws UsageError for a file that is
// not there, or an option without its value.
SortedArguments sort_arguments(const std::vector<Arguments>& lists);

bool is_source(const fs::path& path);
// Or in another language that is not C++.
bool is_c_source(const fs::path& path);

}  // namespace refrace
