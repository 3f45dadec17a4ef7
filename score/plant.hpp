// Makes every fault, and every twin, a target that refrace can be given by name.
#pragma once

#include <vector>

#include "cli/base/files.hpp"
#include "fault.hpp"

namespace refrace::score {

// Writes to `folder` one copy of the runtime with all the replacements, and a catalogue of targets,
// whose path it returns. Targets that differ only in which fault is on share a build.
//
// Files that are already right are left untouched, so that what was compiled from them stays
// cached. Several processes may plant in one folder at once. Both paths must be absolute.
fs::path plant(const std::vector<Fault>& faults, const fs::path& root, const fs::path& folder);

}  // namespace refrace::score
