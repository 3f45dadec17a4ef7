// Judges the calls of declared operations in an execution: some order of them must agree with the
// order in which they ran, and give their results on the oracle.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "exec/execution.hpp"
#include "model/checker.hpp"

namespace refrace {

class Oracle;
class OrderSearch;

class CallChecker {
 public:
  // There is one in a process. See Oracle::Signs for the last two.
  CallChecker(Execution& execution, bool& in_oracle, std::uint64_t& heartbeat);
  ~CallChecker();

  // What the oracle has answered is worth keeping only for runs of one program.
  void forget_answers();
  // Of the last execution. `disturbed` is whether anything but its program can have steered it.
  // Throws NotRepeatable.
  Checker::Result check(bool disturbed, std::uint64_t budget = Checker::kDefaultBudget);
  // After Unexplained.
  const Verdict& verdict() const { return verdict_; }

 private:
  Checker::Result search(OrderSearch& orders);
  void blame(const OrderSearch& orders, bool disturbed);

  Execution& execution_;
  std::unique_ptr<Oracle> oracle_;
  std::string cause_;
  Verdict verdict_{};
};

}  // namespace refrace
