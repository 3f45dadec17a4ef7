// Judges an execution once it has ended or is stuck, whatever ran its threads.
#pragma once

#include <optional>

#include "declared/call_checker.hpp"
#include "model/checker.hpp"
#include "protocol/record.hpp"

namespace refrace {

class Judge {
 public:
  Judge(Record& record, Execution& execution);

  void begin_program() { calls_.forget_answers(); }
  // Of the last execution. Nothing if its history is explained, or goes unchecked, which is
  // counted. See CallChecker::check for the parameters.
  std::optional<Verdict> objection(bool disturbed, std::uint64_t budget = Checker::kDefaultBudget);
  [[noreturn]] void end_with_hang(Verdict verdict);

 private:
  Record& record_;
  Execution& execution_;
  Checker pointers_;
  CallChecker calls_;
  Traits traits_;
};

}  // namespace refrace
