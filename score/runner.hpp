// Runs refrace on a fault or a twin, and keeps the result.
#pragma once

#include <string>
#include <vector>

#include "cli/base/files.hpp"
#include "result.hpp"

namespace refrace::score {

using Arguments = std::vector<std::string>;

struct Trial {
  std::string target;   // the name of a fault or a twin
  std::string name;     // of its files in the target's folder
  std::string command;  // check, stress or replay
  Arguments options;
};

class Runner {
 public:
  // `catalogue` names the targets. Beside it each gets a folder, for its results and reproducers.
  Runner(const fs::path& refrace, const fs::path& root, const fs::path& catalogue);

  // When there is no verdict, passes on what refrace said.
  Result run(const Trial& trial) const;
  // As run(), unless the same command has reached a verdict since refrace or a target last changed.
  Result resume(const Trial& trial) const;

 private:
  Arguments command_line(const Trial& trial) const;
  fs::path record_of(const Trial& trial) const;

  fs::path refrace_;
  fs::path catalogue_;
  fs::path folder_;
  fs::file_time_type last_change_;
};

}  // namespace refrace::score
