// Joins campaigns' folders into one. The result is the same in any order, and joining a folder
// twice changes nothing.
#pragma once

#include <list>

#include "cli/nightly/records.hpp"

namespace refrace {

struct Joined {
  std::vector<Run> runs;
  std::vector<Case> cases;
};

// What `out` holds already counts as one more source.
Joined join_folders(std::list<Folder>& sources, Folder& out);

}  // namespace refrace
