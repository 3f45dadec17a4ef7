// Several flags in one string, which a compiler may take in silence for one with an odd value.
#pragma once

#include <optional>

#include "cli/targets/compiler_options.hpp"

namespace refrace {

// What is wrong with the first such argument, if there is one. Paths are relative to `base`.
std::optional<std::string> find_joined_flags(const Arguments& arguments, const fs::path& base);

}  // namespace refrace
