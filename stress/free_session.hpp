// Runs programs on free-running threads. A fault of lifetime, or a hang, ends the job.
#pragma once

#include "program/ops_file.hpp"
#include "stress/free_runner.hpp"
#include "worker/judge.hpp"

namespace refrace {

class FreeSession {
 public:
  explicit FreeSession(Record& record);

  // Makes this the program to run. It must outlive its runs.
  void load(const Program& program, const Program& pattern);
  // Returns how many more heap blocks are live afterwards.
  std::int64_t execute(const Round& round, std::uint32_t layout);
  // Of the last execution. Nothing if the model explains it, or gives up, which is counted.
  std::optional<Verdict> objection();
  const Execution& execution() const { return execution_; }

 private:
  void claim_the_word();
  [[noreturn]] void fail(const Verdict& verdict);
  [[noreturn]] void report_hang();
  void count_execution();

  Record& record_;
  FreeRunner runner_;
  Execution execution_;
  Judge judge_;
  std::atomic_flag failed_;
};

}  // namespace refrace
