// Compiles a target and links it with the engine, keeping every step in a cache.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "cli/base/profile.hpp"
#include "cli/targets/build_cache.hpp"
#include "cli/targets/catalogue.hpp"

namespace refrace {

// What instruments a file of C or C++. Each flag is one word, which no shell or build system takes
// apart or drops as a repeat.
Arguments instrumentation_flags(Profile profile, const fs::path& pass = installed_pass());

// One way to make a program of a target. Both commands start with the compiler, and lack -o.
struct Recipe {
  Profile profile;    // which build of the target's library to take
  Arguments compile;  // the target's own flags follow these
  std::function<Arguments(const Arguments& objects, const SortedArguments& given)> link;
};

// One for each recipe. Throws UsageError if the target does not compile or link.
std::vector<fs::path> build_programs(const Target& target, const std::vector<Recipe>& recipes);

struct CompiledProgram {
  Arguments objects;
  SortedArguments given;
};

// The first half of build_workers(), which is the same for an adapter and a test.
CompiledProgram compile_worker(const Target& target, Profile profile);

// Returns each profile's worker. Throws UsageError if the target does not compile or link.
std::map<Profile, fs::path> build_workers(const Target& target,
                                          const std::vector<Profile>& profiles);

}  // namespace refrace
