// Compiles a target and links it with the engine, keeping every step in a cache.
#pragma once

#include <map>
#include <vector>

#include "cli/catalogue.hpp"
#include "cli/profile.hpp"

namespace refrace {

// What instruments a file of C or C++. Each flag is one word, which no shell or build system takes
// apart or drops as a repeat.
Arguments instrumentation_flags(Profile profile,
                                const fs::path& headers = installation() / "include");

// Returns each profile's worker. Throws UsageError if the target does not compile or link.
std::map<Profile, fs::path> build_workers(const Target& target,
                                          const std::vector<Profile>& profiles);

}  // namespace refrace
