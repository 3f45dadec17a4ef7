// One operation as its row sees it while it runs.
//
// By the time `perform` is called, the harness already counts the Result and Consumed handles as
// empty; call().arguments has the objects that they named.
#pragma once

#include "exec/execution.hpp"

namespace refrace {

KindId strong_kind();

class Action {
 public:
  Action(Execution& execution, const Op& op, ObjectId new_object)
      : execution_(execution),
        op_(op),
        new_object_(new_object),
        call_{.code = op.code,
              .thread = Execution::current_thread(),
              .written = op.arguments,
              .arguments = op.arguments} {}

  Execution& execution() { return execution_; }
  Call& call() { return call_; }
  std::uint32_t argument(std::size_t operand) const { return call_.arguments[operand]; }
  VariableState& variable(std::size_t operand) {
    return execution_.variables()[op_.arguments[operand]];
  }
  void* storage(std::size_t operand) { return variable(operand).storage; }

  // For the Result handle. Ask once, and have the target put a handle there.
  Destination destination();
  // Finds out what the Strong that the target put there names, and returns that.
  ObjectId yield_strong();
  // The payload of a Strong, or null if it is empty.
  static void* payload_of(const void* strong);

  // The token for a new object. The first has the operation's own number and its script; for any
  // more, check the ledger's room in `applies`.
  std::uint64_t new_token();
  // Whether `holder` may own `held`; if so, that is noted. See Ledger::link.
  bool may_own(ObjectId holder, ObjectId held);
  // Between the elements of a bulk operation, so that it is not taken for a livelock.
  void progress() { execution_.runner().progress(); }

  // Records `body` as a call within this one, with these arguments as the model will see them.
  // `written` is the same as a program would have them.
  template <class Body>
  std::int64_t nested(OpCode code, const std::array<std::uint32_t, kMaxOperands>& written,
                      const std::array<std::uint32_t, kMaxOperands>& arguments, Body body) {
    Call inner{.code = code,
               .thread = call_.thread,
               .aliases = call_.aliases,
               .block = call_.block,
               .written = written,
               .arguments = arguments};
    return execution_.record(inner, body);
  }

  [[noreturn]] void fail(FindingKind kind, std::string_view cause, ObjectId object = 0) {
    execution_.fail({kind, cause, call_.id, object});
  }

 private:
  Execution& execution_;
  const Op& op_;
  ObjectId new_object_;
  Call call_;
};

}  // namespace refrace
