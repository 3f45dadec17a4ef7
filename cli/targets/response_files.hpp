// Arguments that are given in a file, as @FILE.
#pragma once

#include "cli/targets/compiler_options.hpp"

namespace refrace {

// Reads them as clang would in the folder `base`. One whose file is not there stays as it is.
// Throws UsageError.
Arguments with_response_files_read(const Arguments& arguments, const fs::path& base);

}  // namespace refrace
