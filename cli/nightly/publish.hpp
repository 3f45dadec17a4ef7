// The end of `nightly` and of `report`.
#pragma once

#include "cli/nightly/folder.hpp"
#include "report/digest.hpp"

namespace refrace {

// Throws CannotSave.
void write_report(const Digest& digest, const Folder& folder);

// Prints the digest, writes its report, and returns the exit status.
int publish(const Digest& digest, const Folder& folder, bool json);

}  // namespace refrace
