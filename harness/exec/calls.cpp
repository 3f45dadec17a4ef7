// One operation's way through an execution: its handles, its record, and the deaths within it.
#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "exec/action.hpp"
#include "exec/execution.hpp"
#include "exec/family.hpp"
#include "memory/sanitizer.hpp"
#include "sched/call_stack.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

template <class T>
using Few = boost::container::static_vector<T, kMaxOperands>;

bool is_judged(const Call& call) {
  const Steps& steps = steps_of(call);
  return steps.at_begin != nullptr || steps.atomic != nullptr || steps.at_end != nullptr ||
         op_info(call.code).declaration != nullptr;
}

}  // namespace

Execution::Outer Execution::begin(Call& call) {
  {
    const Lock lock(*this);
    history_.begin(call);
  }
  if (StepWatcher* watcher = runner_->watcher()) watcher->call_begins();
  if (call.id == stop_at_call_) refrace_stop_for_debugger();
  return {runner_->set_lock_free(lock_free_[call.code]), this_thread.synchronisations,
          this_thread.unseen_calls};
}

void Execution::end(Call& call, const Outer& outer) {
  if (StepWatcher* watcher = runner_->watcher()) watcher->call_ends(is_judged(call));
  runner_->set_lock_free(outer.lock_free);
  runner_->progress();
  const Lock lock(*this);
  history_.end(call);
  ++counts_.calls[call.code];
  const bool synchronised = confined_ || this_thread.synchronisations != outer.synchronisations;
  const OpInfo& info = op_info(call.code);
  counts_.synchronised_calls += synchronised && !info.internal ? 1 : 0;
  if (call.result != 0 || info.declaration != nullptr) {
    ++counts_.calls_with_result[call.code];
    const bool unbroken = !synchronised && this_thread.unseen_calls != outer.unseen_calls;
    counts_.unbroken_calls[call.code] += unbroken ? 1 : 0;
  }
  if (info.must_synchronise) {
    ++counts_.should_synchronise;
    counts_.did_synchronise += synchronised ? 1 : 0;
  }
}

void Execution::fill(VariableState& variable, ObjectId object, std::uint32_t copies) {
  if (object == 0 || copies == 0) object = copies = 0;
  if (variable.keeps_alive) {
    const Lock lock(*this);
    ledger_.add_held(object, copies, history_.event_count);
    ledger_.add_held(variable.object, -std::int64_t{variable.copies}, history_.event_count);
  }
  variable.object = object;
  variable.copies = copies;
  variable.full = object != 0;
  variable.alias = false;
}

void Execution::destroy(VariableState& variable) {
  variable.constructed = false;
  variable.type->destroy(variable.storage);
  Arena::retire(variable.storage, variable.type->size);
}

ObjectId Execution::identify(const void* payload, const Call& call) {
  if (payload == nullptr) return 0;
  const Lock lock(*this);
  const ObjectId object = ledger_.at(payload);
  if (object == 0) {
    fail({FindingKind::WrongResult, "{call} came by a handle that points to no object", call.id});
  }
  if (ledger_[object].dying) {
    fail({FindingKind::UseAfterFree,
          "{call} came by a handle to {object}, whose destructor has run", call.id, object});
  }
  return object;
}

VariableState* Execution::borrow_handle_of(ObjectId object) {
  const Lock lock(*this);
  const std::uint32_t script = ledger_[object].script;
  if (script == 0) return nullptr;
  runner_->consult_shared_records();
  const BlockId block = program_->script_block(script);
  const auto handle = std::ranges::find_if(variables_, [&](const VariableState& variable) {
    return variable.owner == block && variable.kind == strong_kind() && variable.full &&
           !variable.busy;
  });
  if (handle == variables_.end() ||
      borrowers_[block].value_or(current_thread()) != current_thread()) {
    return nullptr;
  }
  if (current_thread() != 0) borrowers_[block] = current_thread();
  return &*handle;
}

void Execution::run_op(const Op& op, BlockId block, std::uint16_t index, ObjectId new_object) {
  if (uses_guards_) make_way_for(op.info(), block);
  Action action(*this, op, new_object);
  Call& call = action.call();
  call.block = static_cast<std::uint16_t>(block);
  call.index = index;
  bool ready = true;
  Few<VariableState*> handles;
  Few<VariableState*> emptied;
  std::size_t position = 0;
  for (const Operand& operand : op.info().operands) {
    const std::size_t i = position++;
    if (!operand.is_variable()) continue;
    VariableState& variable = variables_[op.arguments[i]];
    ready &=
        !variable.busy && (variable.full || operand.role == Role::Result || operand.may_be_empty);
    if (operand.role != Role::Read) emptied.push_back(&variable);
    if (variable.is_cell) continue;
    call.arguments[i] = variable.object;
    call.aliases |= (variable.alias ? 1 : 0) << i;
    handles.push_back(&variable);
  }
  const Behaviour& behaviour = behaviour_of(op.code);
  if (!ready || (behaviour.applies != nullptr && !behaviour.applies(action))) {
    if (op.expected.value_or(0) == 0) return;
    begin(call);
    fail({FindingKind::WrongResult, "{call} did nothing, but the program expects a result",
          call.id});
  }

  if (behaviour.prepare != nullptr) behaviour.prepare(action);
  for (VariableState* handle : handles) handle->busy = true;
  for (VariableState* variable : emptied) fill(*variable, 0);
  record(call, [&] {
    // TSan cannot be told to excuse only reads. A declared call has a narrower scope of its own.
    const sanitizer::Ignoring ignoring(speculates_ && !is_call(op));
    return behaviour.perform(action);
  });
  for (VariableState* handle : handles) handle->busy = false;
  if (op.expected && *op.expected != call.result) {
    fail({FindingKind::WrongResult, "{call} gave {result}, which is not what the program expects",
          call.id});
  }
}

// The set-up may give a script any handle, and only now do we know which object that names.
void Execution::undo_cycle(std::uint32_t index) {
  const VariableState& variable = variables_[index];
  const bool owns = variable.keeps_alive || weak_keeps_payload_;
  if (owns && variable.full && program_->is_script(variable.owner) &&
      !ledger_.link(Ledger::script_node(variable.owner - program_->threads), variable.object)) {
    end_variable(index);
  }
}

void Execution::run_turns(std::span<const PlannedTurn> turns, BlockId block) {
  // A script, or another thread's part in the set-up, takes steps of the operation under way.
  const bool enters = block == current_thread();
  for (const PlannedTurn& turn : turns) {
    if (enters && !turn.repeats) runner_->enter_op(turn.index);
    runner_->step();
    run_op(turn.op, block, turn.index, turn.new_object);
    if (block == kSetup && turn.op.info().has_result()) undo_cycle(turn.op.arguments[0]);
  }
  if (uses_guards_) end_guards_of(block);
}

void Execution::run_block(BlockId block) {
  run_turns(plan_.blocks[block], block);
  if (!program_->is_script(block)) runner_->enter_op(Position::kEnd);
}

void Execution::run_by_role(std::span<const PlannedTurn> turns) {
  while (!turns.empty()) {
    const ThreadId thread = turns[0].thread;
    const std::span<const PlannedTurn> own(
        turns.begin(), std::ranges::find_if(
                           turns, [&](const PlannedTurn& turn) { return turn.thread != thread; }));
    run_on(thread, [this, &own] { run_turns(own, kSetup); });
    turns = turns.subspan(own.size());
  }
}

void Execution::end_variable(std::uint32_t index) {
  VariableState& variable = variables_[index];
  if (variable.busy) return;
  if (variable.full) {
    run_op({.code = op_that_ends(variable.kind), .arguments = {index}}, variable.owner,
           Call::kImplicit, 0);
  } else if (variable.constructed && variable.type != nullptr) {
    destroy(variable);
  }
}

void Execution::end_variables_of(BlockId block) {
  for (std::uint32_t index = 0; index < variables_.size(); ++index) {
    const VariableState& variable = variables_[index];
    if (variable.owner == block && !variable.is_cell) end_variable(index);
  }
}

void Execution::payload_born(const void* payload, std::uint64_t token) {
  const Lock lock(*this);
  if (ledger_.stand_in_born(payload, token) || !running_) return;
  const ObjectId object = ledger_.born(payload, token);
  if (object == 0) {
    fail({FindingKind::WrongResult,
          "a second Payload was built from one Token; each names one object"});
  }
  history_.add({Event::Kind::Born, current_thread(), object});
}

ObjectId Execution::payload_dying(const void* payload) {
  ObjectId object = 0;
  {
    const Lock lock(*this);
    if (ledger_.stand_in_died(payload)) return 0;
    object = ledger_.at(payload);
    if (!running_ || (object == 0 && defers())) {
      stragglers_.note_death(payload);
      return 0;
    }
    if (object == 0) fail({FindingKind::DoubleFree, "a destructor ran where no object is alive"});
    history_.add({Event::Kind::Dying, current_thread(), object});
    if (std::exchange(ledger_[object].dying, true)) {
      fail({FindingKind::DoubleFree, "{object} was destroyed twice", std::nullopt, object});
    }
    if (ledger_[object].held > 0) {
      fail({FindingKind::UseAfterFree, "{object} was destroyed while a handle still owned it",
            std::nullopt, object});
    }
    if (ledger_[object].guards > 0) {
      fail({FindingKind::UseAfterFree, "{object} was destroyed while a guard protected it",
            std::nullopt, object});
    }
    ++deaths_;
    if (this_thread.is_targets) {
      // It has no place in the program, and its script would meet the clean-up of thread 0.
      history_.add({Event::Kind::Died, current_thread(), std::exchange(object, 0)});
      // Relaxed: see await_own_threads().
      died_on_own_thread_.store(true, std::memory_order_relaxed);
    }
  }
  if (StepWatcher* watcher = runner_->watcher()) watcher->object_dies();
  runner_->progress();
  runner_->step();
  return object;
}

// Not on thread 0, whose set-up may still be filling the script's handles, nor once a `follow` may
// be reading one of them.
void Execution::payload_called_back(const void* payload) {
  if (!running_ || current_thread() == 0 || this_thread.in_oracle || this_thread.is_targets) return;
  BlockId block = kSetup;
  {
    const Lock lock(*this);
    ObjectState& object = ledger_[ledger_.at(payload)];
    if (program_->scripts() != 0) runner_->consult_shared_records();
    if (object.script == 0 || object.dying) return;
    block = program_->script_block(object.script);
    if (borrowers_[block]) return;
    object.script = 0;
  }
  run_script_block(block);
}

void Execution::run_script(ObjectId object) {
  if (const std::uint32_t script = ledger_[object].script; script != 0 && scripts_run_) {
    run_script_block(program_->script_block(script));
  }
  const Lock lock(*this);
  history_.add({Event::Kind::Died, current_thread(), object});
}

}  // namespace refrace
