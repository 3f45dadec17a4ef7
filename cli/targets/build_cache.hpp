// Runs a compiler or linker only when something that it looked at has changed. Each run has a
// folder of its own in its step's entry of the cache, and what is in that never changes.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/targets/cache_folder.hpp"
#include "cli/targets/compiler_arguments.hpp"
#include "cli/targets/lookups.hpp"

namespace refrace {

struct BuildStep {
  Arguments arguments;  // without -o
  std::string output_name;
  // May put more files beside a new output, and add what it looked at to the tool's lookups.
  std::function<void(const fs::path& output, std::vector<PathLookup>& lookups)> complete = {};
  std::string setting = {};  // what else `complete` depends on
};

// The compiler pass, and the flag that loads one.
fs::path installed_pass();
std::string pass_flag(const fs::path& pass = installed_pass());

// The variables of our environment that change what a compiler makes, as NAME=VALUE.
Arguments compiler_environment();

// One that this process was given.
bool is_output_of_a_step(const fs::path& file);
// The files that the step which made `output` read.
std::set<fs::path> inputs_of(const fs::path& output);
// The files that went into a step's output, directly or by way of other steps.
std::set<fs::path> files_behind(const fs::path& output);
// Whether something that went into it is known to have changed since.
bool is_outdated(const fs::path& output);

struct Outputs {
  std::vector<fs::path> paths;         // one for each step. They stay until this process ends
  std::optional<std::string> failure;  // or else, what the first step to fail printed
};

// In parallel. Throws NoVerdict if a step fails for lack of room.
Outputs bring_up_to_date(const std::vector<BuildStep>& steps, const std::string& activity);

}  // namespace refrace
