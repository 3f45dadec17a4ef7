#include "declared/subject.hpp"

#include <algorithm>

#include "declared/fixtures.hpp"
#include "declared/results.hpp"
#include "declared/turning_points.hpp"
#include "declared/waits.hpp"
#include "exec/action.hpp"
#include "exec/failing_allocation.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {
namespace {

using detail::ParameterKind;

constinit const Primitive<void(int)> kWriteItem("write_item");
constinit const Primitive<std::uint64_t(int)> kReadItem("read_item");

constinit Fixtures fixtures;
constinit Phase phase = Phase::Setup;
constinit bool speculates = false;

CallLog& the_log() {
  static auto* log = new CallLog;
  return *log;
}

// Calls visit(parameter, operand) with the places of each that a program writes.
template <class Visit>
void for_each_written(const Operation& operation, Visit visit) {
  std::size_t operand = op_info(operation.code).has_result() ? 1 : 0;
  for (int i = 0; i < operation.parameter_count; ++i) {
    const ParameterKind kind = operation.parameters[i].kind;
    if (kind != ParameterKind::ThreadId && kind != ParameterKind::Token) visit(i, operand++);
  }
}

// Without its Tokens.
Request request_of(const Call& call) {
  Request request{&operation_of(call.code), call.thread};
  for (std::size_t i = 0; i < request.parameters().size(); ++i) {
    if (request.parameters()[i].kind == ParameterKind::ThreadId) request.arguments[i] = call.thread;
  }
  for_each_written(*request.operation, [&](int parameter, std::size_t operand) {
    request.arguments[parameter] = call.arguments[operand];
  });
  return request;
}

// A Call's `detail` has four objects: the one whose handle it keeps, and that of each Token.
constexpr int kObjectBits = 16;
ObjectId object_in_detail(const Call& call, int place) {
  return call.detail >> place * kObjectBits & ((1U << kObjectBits) - 1);
}

void complete_arguments(Action& action, Request& request, Invoking& invoking) {
  const Operation& operation = *request.operation;
  for_each_written(operation, [&](int parameter, std::size_t operand) {
    if (operation.parameters[parameter].kind != ParameterKind::Strong) return;
    invoking.arguments[parameter].strong = action.storage(operand);
  });
  for (int i = 0; i < operation.parameter_count; ++i) {
    detail::Argument& argument = invoking.arguments[i];
    const ParameterKind kind = operation.parameters[i].kind;
    if (kind == ParameterKind::Token) {
      argument.values[0] = action.new_token();
      request.arguments[i] = argument.values[0] - action.execution().ledger().token_of(0);
      action.call().detail |= std::int64_t{request.arguments[i]} << (i + 1) * kObjectBits;
    } else if (kind == ParameterKind::Item || kind == ParameterKind::Items) {
      for (const std::uint64_t id : std::span(argument.values, argument.count)) {
        kWriteItem(static_cast<int>(id));
      }
    }
  }
}

// The line's handle gets the first that is not empty.
ObjectId receive_strong(Action& action, void* strong) {
  const ObjectId object = action.execution().identify(Action::payload_of(strong), action.call());
  if (object == 0 || object_in_detail(action.call(), 0) != 0) return object;
  action.call().detail |= object;
  const ErasedType& type = *action.variable(0).type;
  // A part of a result may be const.
  if (operation_of(action.call().code).result_shape[0] == detail::kStrongShape) {
    type.move(action.destination(), strong);
  } else {
    type.copy(action.destination(), strong);
  }
  return action.yield_strong();
}

std::size_t log_begin(Execution& execution, const Call& call, const Request& request) {
  const WeakMemory::Clock seen = execution.runner().tick();
  const Execution::Lock lock(execution);
  the_log().push_back({.request = request,
                       .result = {},
                       .id = call.id,
                       .phase = execution.is_concurrent() ? Phase::Threads : phase,
                       .begin = execution.history().event_count,
                       .seen = seen});
  return the_log().size() - 1;
}

// In any call, be it of a pointer's operation or of a Local's constructor.
bool has_met_others(const History& history, const LoggedCall& logged) {
  const ThreadId thread = logged.request.thread;
  return std::ranges::any_of(history.recorded_events().subspan(logged.begin),
                             [&](const Event& event) { return event.thread != thread; }) ||
         std::ranges::any_of(history.recorded_calls(), [&](const Call& call) {
           return call.thread != thread && !call.finished;
         });
}

std::int64_t log_end(Execution& execution, std::size_t place, const Words& result, bool threw) {
  const ThreadId thread = Execution::current_thread();
  const WeakMemory::Clock now = execution.runner().tick();
  const Execution::Lock lock(execution);
  LoggedCall& logged = the_log()[place];
  logged.result = result;
  logged.threw = threw;
  if (logged.request.operation->may_fail == detail::MayFail::WhenOverlapped &&
      logged.phase == Phase::Threads) {
    logged.met_others = has_met_others(execution.history(), logged);
  }
  logged.end = execution.history().event_count;
  logged.ended_at = thread < WeakMemory::kThreads ? now[thread] : 0;
  if (logged.request.operation->waits()) end_wait(execution);
  if (threw) return kThrewBadAlloc;
  const std::int64_t value = value_of_result(*logged.request.operation, result);
  execution.history().texts.add(value);
  return value;
}

// For a call that threw. The pointer checker reads `detail` as the object that the Result has kept.
void keep_old_handle(Action& action) {
  Call& call = action.call();
  call.detail = op_info(call.code).has_result() ? action.argument(0) : 0;
  if (call.detail == 0) return;
  action.execution().fill(action.variable(0), action.argument(0));
  action.variable(0).alias = call.is_alias(0);
}

std::int64_t perform_call(Action& action) {
  Execution& execution = action.execution();
  Request request = request_of(action.call());
  const Operation& operation = *request.operation;
  Invoking invoking(request);
  complete_arguments(action, request, invoking);
  invoking.state = fixtures.shared();
  invoking.local = fixtures.local();
  invoking.on_strong = [&action](void* strong) { return receive_strong(action, strong); };

  const Effort before = Effort::so_far();
  const std::size_t place = log_begin(execution, action.call(), request);
  const bool threw = [&] {
    const sanitizer::Ignoring ignoring(speculates);
    const FailingAllocation failing(execution, action.call());
    invoking.run(operation.on_shared);
    return failing.threw();
  }();
  const std::int64_t value = log_end(execution, place, invoking.result, threw);
  if (threw) {
    keep_old_handle(action);
    return value;
  }
  if (phase == Phase::Setup || execution.program().threads == 0) {
    note_effort(operation, before, is_failure(operation, invoking.result));
  }

  for (const std::int64_t id : parts_of_result(operation, invoking.result, detail::kItemShape)) {
    if (id <= detail::kLargestId) kReadItem(static_cast<int>(id));
  }
  // An empty result still takes the place of the handle's old value.
  if (operation.declaration().gives_strong && !action.variable(0).full &&
      action.variable(0).constructed) {
    execution.destroy(action.variable(0));
  }
  return value;
}

bool call_applies(Action& action) {
  Execution& execution = action.execution();
  const Call& call = action.call();
  const Operation& operation = operation_of(call.code);
  const Declaration& declaration = operation.declaration();
  if (execution.program().is_script(call.block)) return false;
  if (const std::uint32_t role = declaration.habits.role;
      role != 0 && owner_of_role(execution.program(), role) != call.thread) {
    return false;
  }
  if (declaration.involves_pointers()) {
    const Execution::Lock lock(execution);
    if (execution.ledger().room() < (kMaxThreads + 1) * detail::kMostParameters) return false;
    // The model has given the handle's old reference up by the time that it is read.
    bool reads_its_result = false;
    for_each_written(operation, [&](int parameter, std::size_t operand) {
      reads_its_result |= declaration.gives_strong &&
                          operation.parameters[parameter].kind == ParameterKind::Strong &&
                          call.written[operand] == call.written[0];
    });
    if (reads_its_result) return false;
  }
  return !operation.waits() || may_begin_waiting_call(execution, request_of(call));
}

void prepare_call(Action& action) {
  fixtures.build_local(action.execution());
  const Request request = request_of(action.call());
  if (request.operation->waits()) begin_wait(action.execution(), request);
}

Objection let_objects_linger(Model& model, const Call& call) {
  const Operation& operation = operation_of(call.code);
  for_each_written(operation, [&](int parameter, std::size_t operand) {
    if (operation.parameters[parameter].kind != ParameterKind::Strong) return;
    model.linger(call.arguments[operand]);
  });
  for (int place = 0; place <= detail::kMostParameters; ++place) {
    model.linger(object_in_detail(call, place));
  }
  return nullptr;
}

void start_subject(Execution& execution) {
  static const bool kSpeculates = binding::trait("speculative_reads").has_value();
  the_log().clear();
  if (!execution.plan().has_calls) return;
  speculates = kSpeculates;
  phase = Phase::Setup;
  start_efforts();
  start_waits(execution);
  fixtures.build_shared(execution);
}

void end_local_unless_needed(Execution& execution) {
  if (!execution.plan().call_again[Execution::current_thread()]) fixtures.end_local(execution);
}

void end_setup(Execution& execution) {
  // Calls of threads that run one after another are as orderly as those of the drain.
  phase = Phase::Drain;
  end_local_unless_needed(execution);
}

void finish_subject(Execution& execution) {
  if (!execution.plan().has_calls) return;
  finish_waits();
  fixtures.end_all(execution);
}

const Family kDeclared({}, {},
                       {.starting = start_subject,
                        .setup_done = end_setup,
                        .operations_done = end_local_unless_needed,
                        .falling_idle = become_free,
                        .finishing = finish_subject});

}  // namespace

void give_meaning_to(const Operation& operation) {
  set_behaviour(operation.code, {perform_call, call_applies, prepare_call});
  if (!operation.declaration().involves_pointers()) return;
  set_steps(operation.code,
            {.at_begin = let_objects_linger, .at_end = [](Model& model, const Call& call) {
               return model.acquire(object_in_detail(call, 0));
             }});
}

const CallLog& call_log() { return the_log(); }

}  // namespace refrace
