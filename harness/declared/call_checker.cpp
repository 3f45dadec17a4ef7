#include "declared/call_checker.hpp"

#include <algorithm>

#include "declared/results.hpp"
#include "declared/stale_calls.hpp"
#include "declared/subject.hpp"
#include "declared/waits.hpp"
#include "program/result_value.hpp"

namespace refrace {
namespace {

// Beside calls, they give the program an object of which it had no handle left.
bool regains_objects(const Execution& execution) {
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(code);
    if (!execution.ops_used()[code] || info.declaration != nullptr) continue;
    if (std::ranges::any_of(info.operands, [](const Operand& operand) {
          return operand.is_variable() && kind_info(operand.kind).hold != Hold::Strong;
        })) {
      return true;
    }
  }
  return false;
}

bool is_sequential(const CallLog& log) {
  return std::ranges::all_of(
      log, [&](const LoggedCall& call) { return call.request.thread == log[0].request.thread; });
}

bool threads_meet(const CallLog& log) {
  std::optional<ThreadId> only;
  return std::ranges::any_of(log, [&](const LoggedCall& call) {
    if (call.phase != Phase::Threads) return false;
    if (!only) only = call.request.thread;
    return only != call.request.thread;
  });
}

}  // namespace

CallChecker::CallChecker(Execution& execution, bool& in_oracle, std::uint64_t& heartbeat)
    : execution_(execution),
      oracle_(std::make_unique<Oracle>(execution, Oracle::Signs{in_oracle, heartbeat})) {
  consult_for_waits(*oracle_);
}

CallChecker::~CallChecker() = default;

void CallChecker::forget_answers() { oracle_->forget(); }

Checker::Result CallChecker::search(OrderSearch& orders) {
  const std::vector<Unheld>& unheld = execution_.ledger().times_unheld();
  auto result = OrderSearch::Result::None;
  for (const Ordering ordering : {Ordering::RealTime, Ordering::HappensBefore}) {
    // A failure mostly has no effect, but one that is no accident may.
    const Puzzle without_failures(call_log(), unheld, ordering, Duty::LeftOut);
    result = orders.find(without_failures);
    if (result != OrderSearch::Result::None) break;
    const Puzzle puzzle(call_log(), unheld, ordering, Duty::Optional);
    if (puzzle.duties != without_failures.duties) result = orders.find(puzzle);
    if (result != OrderSearch::Result::None || !execution_.runner().saw_stale_value()) break;
    if (ordering == Ordering::HappensBefore)
      result = explain_readers_alone(puzzle, orders, *oracle_);
  }
  if (result == OrderSearch::Result::Found) return Checker::Result::Explained;
  const bool is_sure = result == OrderSearch::Result::None &&
                       !(orders.lacked_a_handle() && regains_objects(execution_));
  return is_sure ? Checker::Result::Unexplained : Checker::Result::Unchecked;
}

void CallChecker::blame(const OrderSearch& orders, bool disturbed) {
  constexpr int kRepeats = 32;
  constexpr std::size_t kLongestResult = 60;
  const auto [call, answer] = orders.obstacle();
  const Operation& operation = *call->request.operation;
  for (int repeats = 0; answer && repeats < kRepeats; ++repeats) oracle_->repeat(*answer);
  if (answer && !has_reference() && !disturbed && is_sequential(call_log())) {
    throw NotRepeatable(call->request, call->result, oracle_->result_at(*answer));
  }

  const bool alone = has_reference() && !threads_meet(call_log());
  cause_ = call->result.empty() || !answer ? "{call} returned" : "{call} gave {result}";
  cause_ += alone ? " with no other thread running, and the `Reference` disagrees"
                  : ", which no order of the calls explains";
  if (!answer) {
    cause_ += ": it would still wait";
  } else if (operation.accepts.call == nullptr) {
    const std::int64_t expected = value_of_result(operation, oracle_->result_at(*answer));
    cause_ += alone ? ": it gives " : ": the nearest gives ";
    cause_ += print_value(expected).substr(0, kLongestResult);
  }
  verdict_ = {FindingKind::WrongResult, cause_, call->id};
}

Checker::Result CallChecker::check(bool disturbed, std::uint64_t budget) {
  constexpr std::size_t kMostAnswers = 100'000;
  if (call_log().empty()) return Checker::Result::Explained;
  if (execution_.history().overflowed) return Checker::Result::Unchecked;
  OrderSearch orders(*oracle_, budget);
  const Checker::Result result = search(orders);
  if (result == Checker::Result::Unexplained) blame(orders, disturbed);
  oracle_->rest();
  if (oracle_->size() > kMostAnswers) oracle_->forget();
  return result;
}

}  // namespace refrace
