// Takes a compiler's command line apart as clang does: into options with their values, and files.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

using Arguments = std::vector<std::string>;

// What an option's value is to us.
enum class ValueKind : std::uint8_t {
  Text,
  Path,
  SearchedPath,  // a file of the current folder, or else a name on a search path
  Prefix,        // the start of a path
  Macro,
  Language,
  ForFrontEnd,  // an argument of the preprocessor's or the compiler proper's
  ForLinker,
};

struct KnownOption {
  std::string_view name;  // the value follows at once, or after `=`, or is the next word
  ValueKind value;
  bool only_links = false;
};

struct CompilerOption {
  Arguments words;
  bool is_file = false;
  const KnownOption* known = nullptr;
  std::size_t value_starts = 0;  // in the last word, if it is known or a file
  bool lacks_value = false;

  std::string value() const { return words.back().substr(value_starts); }
  bool has(ValueKind kind) const { return known != nullptr && known->value == kind; }
};

// May run clang, to learn how many values an option takes.
std::vector<CompilerOption> split_options(const Arguments& arguments);

// The same for what is passed through to one of its tools. Any other word comes by itself.
std::vector<CompilerOption> split_passed_options(const Arguments& arguments, ValueKind tool);

}  // namespace refrace
