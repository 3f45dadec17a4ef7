// The folder of compiled targets: REFRACE_CACHE, or else refrace/ under XDG_CACHE_HOME or ~/.cache.
// Several refraces may share it, and none removes what another holds.
#pragma once

#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

fs::path cache_root();
// The entry of the cache that these words stand for. It need not exist.
fs::path cache_entry(const std::vector<std::string>& key);
// Makes the entry, holds it, and notes that it was used.
void use_entry(const fs::path& entry);
// Removes the entries that have not been used for 30 days.
void forget_unused_entries();

// Until this process ends. For an entry, or a folder in one.
void hold(const fs::path& folder);
void remove_unless_held(const fs::path& folder);
// For a process that is about to become another program, which needs its builds.
void keep_holding_after_exec();

// A path to the same file that needs no quotes in a shell, make or CMake: a link, if need be.
fs::path plain_path_to(const fs::path& file);

}  // namespace refrace
