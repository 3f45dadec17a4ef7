// The step at which an execution went wrong, for the interleaving to mark and a debugger to stop
// at.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/finding.hpp"

namespace refrace {

struct FailingStep {
  enum class Is : std::uint8_t {
    Access,  // of the trace
    Event,   // of the history
    Last,    // in neither, as it ended the execution
  };

  Is is = Is::Last;
  ThreadId thread = 0;
  std::string text;               // unless it is an access
  std::vector<SourceLine> lines;  // may be empty
  bool on_last_stack = false;     // the job ended with those lines on its stack

  // Indexes into Observed.
  std::optional<std::size_t> event;
  std::optional<std::size_t> access;  // that it is, or else the last one that led to it
  std::optional<std::uint32_t> call;  // in which it lies
};

// One, but for a hang one for each thread that is stuck. There may be none on free-running threads.
std::vector<FailingStep> failing_steps(const Finding& finding);

}  // namespace refrace
