// Source lines for addresses of code, from llvm-symbolizer.
#pragma once

#include <map>
#include <vector>

#include "report/sanitizer_log.hpp"

namespace refrace {

// For each address its line and those that it was inlined into, innermost first.
std::map<CodeAddress, std::vector<SourceLine>> symbolize(const std::vector<CodeAddress>& addresses);

}  // namespace refrace
