// Puts the replacements of many faults in one file of the runtime.
#pragma once

#include <string>
#include <vector>

#include "fault.hpp"

namespace refrace::score {

// `text` is that of runtime/`file`. Each replacement is located in that original, so their order
// does not matter. Throws std::runtime_error if one's old text does not occur exactly once, if two
// overlap, or if a new text has no BUG.
std::string with_replacements(const std::vector<Fault>& faults, const std::string& file,
                              const std::string& text);

}  // namespace refrace::score
