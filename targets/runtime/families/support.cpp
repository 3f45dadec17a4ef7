#include "runtime_families/support.hpp"

namespace refrace::runtime {

std::vector<std::string_view> failures(std::vector<std::string_view> more) {
  more.insert(more.begin(), std::begin(calls::kFailureNames), std::end(calls::kFailureNames));
  return more;
}

Ref borrow(Action& action, std::size_t operand) { return kObjects->get(action.storage(operand)); }

Ref take(Action& action, std::size_t operand) {
  Ref owned = kObjects->detach(action.storage(operand));
  action.execution().destroy(action.variable(operand));
  return owned;
}

ObjectId yield(Action& action, Ref owned) {
  kObjects->adopt(action.destination(), owned);
  return action.yield_strong();
}

ObjectId identify(Action& action, Ref ref) {
  return action.execution().identify(kObjects->payload(ref), action.call());
}

ObjectId last_object_at(Execution& execution, Ref ref) {
  const void* payload = kObjects->payload(ref);
  const Execution::Lock lock(execution);
  return execution.ledger().at(payload);
}

bool is_immortal(Execution& execution, ObjectId object) {
  const Execution::Lock lock(execution);
  return execution.ledger()[object].immortal;
}

bool has_room_for(Action& action, std::uint32_t objects) {
  // Every other thread may have passed this test too, and be about to use what it was promised.
  const std::uint32_t threads = action.execution().program().threads;
  const Execution::Lock lock(action.execution());
  return action.execution().ledger().room() >= objects + threads;
}

NewObject new_object(Action& action) {
  const std::uint64_t token = action.new_token();
  return {static_cast<ObjectId>(token - action.execution().ledger().token_of(0)), token};
}

OpCode add_internal_op(std::string_view name, std::size_t numbers, Steps steps) {
  const OpCode code = add_op({.name = name,
                              .operands = std::vector(numbers, number_up_to(kMaxRepeats)),
                              .weight = 0,
                              .internal = true});
  set_steps(code, steps);
  return code;
}

Row destroys_cell(std::string_view kind, std::int64_t (*perform)(Action&)) {
  return {{.name = "destroy",
           .operands = {consumes(kind)},
           .weight = 0,
           .ends_variable = true,
           .internal = true},
          perform};
}

namespace {

constinit Runner* current_runner = nullptr;

const Family kWaiting({}, {},
                      {.starting = [](Execution& running) { current_runner = &running.runner(); }});

}  // namespace

extern "C" void refrace_runtime_may_wait() { current_runner->set_lock_free(false); }

}  // namespace refrace::runtime
