// Stands in for GitHub Actions: runs the jobs of a workflow's file, with folders for its cache and
// artifacts. It throws at whatever it does not know, so that no step is passed over in silence.
#pragma once

#include <yaml-cpp/yaml.h>

#include "tests/support.hpp"

namespace refrace::test {

// What expressions can name, such as `inputs.label`. Any other name is empty.
using Context = std::map<std::string, std::string>;

struct JobResult {
  bool failed = false;
  std::map<std::string, Finished> steps;  // the scripts that ran, by name
  std::string log;
  std::string summary;  // for the run's page
};

class Runner {
 public:
  Runner(const fs::path& workflow, fs::path repository, fs::path folder);

  // Begins a run, which has no artifacts yet.
  void dispatch(const Context& inputs);
  // The workspace is there only while the job runs, as if on another machine.
  // Unlike on GitHub, `build/` stays from the last such job, and so do the files that it would
  // check out or unpack again. Else each night would compile everything.
  JobResult run(const std::string& job, const fs::path& workspace, const Context& more = {}) const;
  fs::path artifact(const std::string& name) const { return folder_ / "artifacts" / name; }

 private:
  class Job;

  const YAML::Node workflow_;
  const fs::path repository_;
  const fs::path folder_;
  Context context_;
  int runs_ = 0;
};

}  // namespace refrace::test
