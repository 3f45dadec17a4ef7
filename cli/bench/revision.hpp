// A target as it was in a revision of its git repository.
#pragma once

#include <string>
#include <vector>

#include "cli/bench/executables.hpp"

namespace refrace::bench {

// The revision's files are put in the cache; the repository and its working tree are only read.
// What had to be taken from the working tree gets a line in `notes`. Throws UsageError.
Executables build_revision(const Target& target, const std::string& revision,
                           const std::string& compiler, std::vector<std::string>& notes);

}  // namespace refrace::bench
