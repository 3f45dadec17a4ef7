// Runs git on the repository that a folder lies in, whatever the environment says.
#pragma once

#include "cli/base/process.hpp"

namespace refrace {

// Its messages are in English. `index`, if given, stands for the repository's own.
Finished run_git(const fs::path& folder, const std::vector<std::string>& arguments,
                 const fs::path& index = {});

}  // namespace refrace
