// Runs refrace on a fault or its twin.
#pragma once

#include <string>
#include <vector>

#include "cli/base/files.hpp"
#include "fault.hpp"
#include "result.hpp"

namespace refrace::score {

using Arguments = std::vector<std::string>;

struct Trial {
  std::string name;     // of its files in the fault's folder
  std::string command;  // check or stress
  Arguments options;
  bool twin = false;
};

class Runner {
 public:
  // `folder` gets a folder for each fault, with its results, reproducers and copy of the runtime.
  Runner(const fs::path& refrace, const fs::path& root, const fs::path& folder);

  // When there is no verdict, passes on what refrace said.
  Result run(const Fault& fault, const Trial& trial) const;
  // As run(), unless the same command has reached a verdict since refrace or a target last changed.
  Result resume(const Fault& fault, const Trial& trial) const;

 private:
  Arguments command_line(const Fault& fault, const Trial& trial) const;
  Arguments target_arguments(const Fault& fault, bool twin) const;
  fs::path record_of(const Fault& fault, const Trial& trial) const;
  fs::path copy_of_runtime(const Fault& fault) const;

  fs::path refrace_;
  fs::path root_;
  fs::path folder_;
  fs::file_time_type last_change_;
};

}  // namespace refrace::score
