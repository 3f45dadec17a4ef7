// A refrace command that a test watches, or disturbs, while it runs.
#pragma once

#include "tests/support.hpp"

namespace refrace::test {

class Running {
 public:
  Running(const Words& arguments, const Environment& environment, const fs::path& folder);

  bool goes_on() { return driver_.running(); }
  // The processes that run executions.
  std::vector<int> jobs() const;
  // Of the driver, the workers and the jobs.
  std::size_t resident_bytes() const;
  std::string remarks() const;
  Finished finish();

 private:
  MemoryFile out_;
  MemoryFile err_;
  Process driver_;
};

}  // namespace refrace::test
