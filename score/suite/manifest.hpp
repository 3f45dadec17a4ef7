// The tests with a planted bug, as targets/faults/tests.json lists them.
#pragma once

#include <string>
#include <vector>

#include "cli/base/process.hpp"

namespace refrace::score::suite {

struct PlantedTest {
  fs::path file;
  std::string description;
  std::vector<std::string> kinds;  // what it may rightly be reported as

  std::string name() const { return file.stem(); }
  bool expects(const std::string& kind) const;
};

// Those with these names, or all if there are none. `root` is the project's source folder.
std::vector<PlantedTest> load_tests(const fs::path& root, const std::vector<std::string>& names);

enum class Variant : bool { Faulty, Twin };

// A command that runs that variant of a test, whatever our own environment says.
Launch launch_of(Variant variant, std::vector<std::string> arguments);

}  // namespace refrace::score::suite
