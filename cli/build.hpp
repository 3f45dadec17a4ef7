// Compiles a target and links it with the engine, keeping every step in a cache.
#pragma once

#include <map>
#include <vector>

#include "cli/catalogue.hpp"
#include "cli/profile.hpp"

namespace refrace {

// What instruments a file of C or C++.
Arguments instrumentation_flags(Profile profile);

// Returns each profile's worker. Throws UsageError if the target does not compile or link.
std::map<Profile, fs::path> build_workers(const Target& target,
                                          const std::vector<Profile>& profiles);

}  // namespace refrace
