// The end of `nightly` and of `report`.
#pragma once

#include "cli/nightly/folder.hpp"
#include "report/digest.hpp"

namespace refrace {

// Prints the digest, writes its pages into the folder, and returns the exit status.
int publish(const Digest& digest, const Folder& folder, bool json);

}  // namespace refrace
