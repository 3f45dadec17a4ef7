// The files that docs/adapters.md shows.
#pragma once

#include <string>

#include "tests/support.hpp"

namespace refrace::test {

// The fenced block whose opening starts with this, without its fences.
inline std::string block_of_guide(const std::string& opening) {
  const std::string guide = read_file(source("docs/adapters.md"));
  const std::size_t start = guide.find('\n', guide.find("```" + opening)) + 1;
  return guide.substr(start, guide.find("```", start) - start);
}

inline void write_guide_files(const fs::path& folder) {
  write_file(folder / "ref.hpp", block_of_guide("cpp\n// ref.hpp"));
  write_file(folder / "adapter.cpp", block_of_guide("cpp\n// adapter.cpp"));
  write_file(folder / "CMakeLists.txt", block_of_guide("cmake\n# CMakeLists.txt"));
}

inline void apply_guide_fix(const fs::path& folder) {
  const std::string diff = block_of_guide("diff");
  const std::size_t plus = diff.find("\n+") + 1;
  const std::string before = diff.substr(1, plus - 1);
  std::string header = read_file(folder / "ref.hpp");
  write_file(folder / "ref.hpp",
             header.replace(header.find(before), before.size(), diff.substr(plus + 1)));
}

}  // namespace refrace::test
