// Joins campaigns' folders into one. The result is the same in any order, and joining a folder
// twice changes nothing.
#pragma once

#include <list>

#include "cli/campaign/records.hpp"

namespace refrace {

struct Merged {
  std::vector<Run> runs;
  std::set<std::string> problems;  // that `out` does not show
};

// What `out` holds already counts as one more source. `accepted`, if given, replaces the lists of
// the current runs.
Merged merge_folders(std::list<Folder>& sources, Folder& out,
                     const std::optional<std::vector<KnownFinding>>& accepted);

}  // namespace refrace
