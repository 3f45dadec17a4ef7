// Runs one program or test in every way that differs, in as many jobs as that takes.
#pragma once

#include <functional>

#include "protocol/record.hpp"

namespace refrace {

// What to do when the target does not repeat itself, since it keeps state between executions.
enum class OnStray : std::uint8_t {
  UseNewProcesses,
  // It may only have filled a cache. If not, the search goes on as well as it can, for its
  // findings.
  TryAgain,
};

class CompleteSearch {
 public:
  // Runs one execution. Returns false if its process is not fit for another.
  using Execute = std::function<bool(Reduction& strategy, bool reuses_heap)>;

  CompleteSearch(Record& record, Reduction& reduction, OnStray on_stray)
      : record_(record), state_(record.complete), reduction_(reduction), on_stray_(on_stray) {}

  // For another program. A worker's first needs none.
  void begin();
  // From now on with a new process for each execution.
  [[noreturn]] void begin_again_in_new_processes();
  // Returns once it has finished. Before that the job may end, and the next must call this again.
  void run(const Execute& execute);

 private:
  bool has_new_processes() const;
  void begin_pass();
  void end_pass();
  void conclude_execution();
  bool goes_on_after_stray();

  Record& record_;
  CompleteSearchState& state_;
  Reduction& reduction_;
  OnStray on_stray_;
};

}  // namespace refrace
