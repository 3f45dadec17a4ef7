// Makes what a compiler or linker printed into a short account for the adapter's author.
#pragma once

#include <string>

namespace refrace {

// Where our own checks of the adapter failed, only those: the rest is noise.
std::string explain_failure(const std::string& output);

}  // namespace refrace
