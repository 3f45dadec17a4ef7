// Whether the library behind an optional target is installed.
#pragma once

#include "cli/targets/catalogue.hpp"

namespace refrace {

// Nothing if the library is missing; else the flags that pkg-config gives for it, if any.
std::optional<Arguments> locate_library(const Target& target);
// The same, but throws UsageError, which names the package.
Arguments require_library(const Target& target);

}  // namespace refrace
