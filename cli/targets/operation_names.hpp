// Reads a declared operation's name from the adapter's source. It is a function's argument, so no
// static assertion can print it.
#pragma once

#include <optional>
#include <string>

#include "cli/base/files.hpp"

namespace refrace {

// Lines and columns count from 1, and columns are in bytes.
struct SourcePlace {
  fs::path file;
  std::size_t line = 0;
  std::size_t column = 0;
};

// `call` is where clang puts a call of `op`, or of a modifier in its chain. Nothing if the name is
// not written there as one literal.
std::optional<std::string> operation_declared_at(const SourcePlace& call);

}  // namespace refrace
