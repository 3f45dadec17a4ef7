// A target as it was in a revision of its git repository.
#pragma once

#include <string>
#include <vector>

#include "cli/catalogue.hpp"

namespace refrace::bench {

// The revision's files are put in the cache; the repository and its working tree are only read.
// What had to be taken from the working tree gets a line in `notes`. Throws UsageError.
Target target_at(const Target& target, const std::string& revision,
                 std::vector<std::string>& notes);

}  // namespace refrace::bench
