// Replays a reproducer under gdb.
#pragma once

#include <map>
#include <string>

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// The last job of a worker, kept so that it can be done again after the worker has gone.
class DebuggedJob {
 public:
  DebuggedJob(const BuiltTarget& built, const Worker& worker, const Finding& finding);

  // gdb needs the terminal, so it replaces this process. Throws UsageError if there is no gdb.
  [[noreturn]] void become_gdb() const;

 private:
  std::string executable_;
  std::map<std::string, std::string> environment_;
  std::string plan_;  // for the script, as a Python dictionary
  MemoryFile record_;
};

}  // namespace refrace
