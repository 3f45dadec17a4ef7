// A target's libraries may be built anew while it runs. So a program keeps copies of those that it
// was linked with beside it, and loads those.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cli/targets/compiler_arguments.hpp"
#include "cli/targets/lookups.hpp"

namespace refrace {

using Variables = std::map<std::string, std::string>;

// The linker's arguments, such that the loader looks for each shared library by its name, and
// finds it where the linker did.
Arguments with_loadable_libraries(const SortedArguments& given);

// Completes a link. `environment` is the target's own.
void keep_libraries(const fs::path& program, const Variables& environment,
                    std::vector<PathLookup>& lookups);

// LD_LIBRARY_PATH, as a process with this environment on top of ours has it.
std::string library_path_in(const Variables& environment);
// In which a program loads its copies.
Variables with_kept_libraries(Variables environment);

// What the linker read, with the copy in place of each archive or object that has one.
std::set<fs::path> linked_files(const fs::path& program);

}  // namespace refrace
