// The life of an execution: its threads, from the set-up to the last leftover handle.
#include "exec/execution.hpp"

#include <sched.h>

#include <algorithm>
#include <new>
#include <stdexcept>

#include "exec/action.hpp"
#include "exec/family.hpp"
#include "program/suggest.hpp"
#include "sched/offstage.hpp"
#include "sched/scheduled_thread.hpp"
#include "sched/switcher.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

constinit Execution* the_execution = nullptr;
constinit thread_local ThreadId thread_id = 0;

void* construct_anew(const ErasedType& type) {
  void* storage = operator new(type.size, std::align_val_t(type.alignment));
  const Offstage offstage;
  type.construct(storage);
  return storage;
}

}  // namespace

OpSet declared_lock_free() {
  OpSet declared;
  std::string_view rest = binding::trait("lock_free").value_or("");
  while (!rest.empty()) {
    const std::string name(rest.substr(0, rest.find_first_of(" ,")));
    rest.remove_prefix(std::min(rest.size(), name.size() + 1));
    if (name.empty()) continue;
    if (ops_named(name).empty()) {
      throw std::invalid_argument("`lock_free` names no operation: `" + name + "`" +
                                  suggest_op(name));
    }
    for (const OpCode code : ops_named(name)) declared.set(code);
  }
  for (std::size_t code = 0; code < op_count(); ++code) {
    if (const Declaration* own = op_info(code).declaration) declared[code] = own->habits.lock_free;
  }
  return declared;
}

Execution::Execution(History& history, ExecutionCounts& counts,
                     std::function<void(const Verdict&)> on_fault)
    : history_(history),
      counts_(counts),
      on_fault_(std::move(on_fault)),
      thread_type_(binding::type("Thread")),
      collect_(binding::function("collect")),
      deferred_(binding::trait("deferred").has_value()),
      weak_keeps_payload_(binding::traits().weak_keeps_payload),
      confined_(binding::trait("confined").has_value()),
      speculates_(binding::trait("speculative_reads").has_value()),
      lock_free_(declared_lock_free()) {
  for (std::size_t kind = 0; kind < kind_count(); ++kind) {
    types_.push_back(binding::type(kind_info(static_cast<KindId>(kind)).adapter_type));
  }
  the_execution = this;
  if (const ErasedType* process = binding::type("Process")) process_ = construct_anew(*process);
}

Execution::~Execution() { the_execution = nullptr; }

Execution* Execution::instance() { return the_execution; }

ThreadId Execution::current_thread() {
  if (!this_thread.is_targets) return thread_id;
  return this_thread.scheduled != nullptr ? this_thread.scheduled->id : kFreeOwnThread;
}

void Execution::fail(const Verdict& verdict) {
  on_fault_(verdict);
  std::abort();
}

void Execution::Lock::take() {
  // It is held for nanoseconds, and on a busy machine a yield costs a whole time slice.
  constexpr unsigned kTriesPerYield = 256;
  // Acquire: pairs with the release in ~Lock().
  for (unsigned tries = 1; held_->test_and_set(std::memory_order_acquire); ++tries) {
    if (tries % kTriesPerYield == 0) sched_yield();
  }
}

void Execution::load(const Program& program) {
  program_ = &program;
  ops_used_ = program.ops_used();
  plan_ = Plan(program);
  uses_guards_ = std::ranges::any_of(program.variables, [](const Variable& variable) {
    return !kind_info(variable.kind).lent_by.empty();
  });
  allocations_may_fail_ = survives_bad_alloc_ && !program.states_results();
  const std::vector<BlockId> owners = owners_of_variables(program);
  unused_variables_.clear();
  for (const Variable& variable : program.variables) {
    const KindInfo& kind = kind_info(variable.kind);
    unused_variables_.push_back({.type = types_[variable.kind],
                                 .kind = variable.kind,
                                 .owner = owners[unused_variables_.size()],
                                 .is_cell = kind.shared,
                                 .keeps_alive = kind.keeps_alive});
  }
}

void Execution::prepare(std::uint32_t layout) {
  ledger_.reset(plan_.numbered_objects);
  arena_.reset();
  history_.clear();
  borrowers_.assign(program_->blocks.size(), std::nullopt);
  variables_ = unused_variables_;
  for (std::size_t index = 0; index < variables_.size(); ++index) {
    VariableState& state = variables_[index];
    if (state.type == nullptr) continue;
    const std::size_t gap = layout == 0 ? 0 : mix(layout, index) % 4096;
    state.storage = arena_.allocate(state.type->size, state.type->alignment, gap);
    if (state.storage == nullptr) throw std::length_error("the adapter's types are too large");
  }
}

void Execution::run(std::uint32_t layout, Runner& runner) {
  runner_ = &runner;
  parallel_ = runner.parallel();
  {
    const Lock lock(*this);
    prepare(layout);
    scripts_run_ = running_ = true;
  }
  runner.run(*this, program_->threads);
  const Lock lock(*this);
  running_ = false;
  ++runs_;
  if (defers()) {
    for (const ObjectId object : ledger_.survivors()) {
      stragglers_.add(ledger_[object].payload, runs_, object);
    }
  } else if (const ObjectId survivor = ledger_.first_survivor(); survivor != 0) {
    fail({FindingKind::Leak, "{object} was never destroyed, though all its owners are gone",
          std::nullopt, survivor, ledger_[survivor].payload});
  } else if (const ObjectId item = items_.first_survivor(); item != 0) {
    fail({FindingKind::Leak, "{object} was never destroyed, though its container is gone",
          std::nullopt, item});
  }
  items_.end_run(runs_, stragglers_);
}

void Execution::shut_down() {
  for (std::size_t thread = 0; thread < lasting_registrations_.size(); ++thread) {
    if (void* registration = lasting_registrations_[thread]) {
      run_with_storage_of(fiber_switcher().identities()[thread].handle, thread_type_->destroy,
                          registration);
    }
  }
  const Offstage offstage;
  if (process_ != nullptr) binding::type("Process")->destroy(process_);
}

void Execution::register_thread(ThreadId thread) {
  if (thread_type_ == nullptr) return;
  void*& registration =
      runner_->threads_exit() ? threads_[thread].registration : lasting_registrations_[thread];
  if (registration == nullptr) registration = construct_anew(*thread_type_);
}

void Execution::run_thread(ThreadId thread) {
  thread_id = thread;
  register_thread(thread);
  if (thread == 0) {
    run_main_thread();
  } else {
    run_other_thread(thread);
  }
  ThreadState& state = threads_[thread];
  state.exit = {.code = exit_op(), .thread = thread, .block = thread};
  state.outside_exit = begin(state.exit);
  for (const Family::Hooks& hooks : family_hooks()) {
    if (hooks.thread_ending != nullptr) hooks.thread_ending(*this, thread);
  }
  if (void* registration = std::exchange(state.registration, nullptr)) {
    const Offstage offstage;
    thread_type_->destroy(registration);
    operator delete(registration, std::align_val_t(thread_type_->alignment));
  }
  state.outside_exit.synchronisations = this_thread.synchronisations;
}

void Execution::thread_ended(ThreadId thread) {
  ThreadState& state = threads_[thread];
  if (this_thread.synchronisations != state.outside_exit.synchronisations) ++counts_.eventful_exits;
  end(state.exit, state.outside_exit);
}

void Execution::call_hooks(void (*Family::Hooks::*hook)(Execution&)) {
  for (const Family::Hooks& hooks : family_hooks()) {
    if (hooks.*hook != nullptr) (hooks.*hook)(*this);
  }
}

// Until the very end: it is registered, may hold delayed releases, or may be needed for a call.
bool Execution::stays(ThreadId thread) const {
  return thread_type_ != nullptr || collect_ != nullptr || plan_.call_again[thread];
}

void Execution::run_on(ThreadId thread, const std::function<void()>& errand) {
  if (thread == 0) return errand();
  errand_ = &errand;
  runner_->resume(thread, thread);
  errand_ = nullptr;
}

void Execution::run_errands() {
  for (; errand_ != nullptr; runner_->park()) (*errand_)();
}

void Execution::run_other_thread(ThreadId thread) {
  if (thread_type_ != nullptr) runner_->park();
  // Its part in the set-up is counted as an operation that no program has.
  if (errand_ != nullptr) runner_->enter_op(kMaxOps - 1);
  run_errands();
  run_block(thread);
  call_hooks(&Family::Hooks::operations_done);
  call_hooks(&Family::Hooks::falling_idle);
  if (!stays(thread)) return;
  runner_->park();
  run_errands();
}

void Execution::resume_each() {
  const ThreadId last = last_thread();
  for (ThreadId thread = 1; thread <= last; ++thread) runner_->resume(thread, thread);
}

void Execution::run_main_thread() {
  // What comes before the set-up is counted as an operation that no program has.
  runner_->enter_op(kMaxOps - 1);
  if (thread_type_ != nullptr) resume_each();
  call_hooks(&Family::Hooks::starting);
  for (VariableState& variable : variables_) {
    if (!variable.is_cell) continue;
    if (variable.type != nullptr) variable.type->construct(variable.storage);
    variable.constructed = variable.full = true;
  }
  run_by_role(plan_.blocks[kSetup]);
  runner_->enter_op(Position::kEnd);
  call_hooks(&Family::Hooks::setup_done);
  const ThreadId last = last_thread();
  if (confined_) {
    resume_each();
  } else {
    concurrent_ = true;
    runner_->resume(1, last);
    concurrent_ = false;
  }
  run_by_role(plan_.drain);
  clean_up();
  for (ThreadId thread = 1; thread <= last; ++thread) {
    if (stays(thread)) runner_->resume(thread, thread);
  }
}

extern "C" {
void refrace_payload_born(void* payload, std::uint64_t token) {
  if (the_execution != nullptr) the_execution->payload_born(payload, token);
}

std::uint32_t refrace_payload_dying(void* payload) {
  return the_execution != nullptr ? the_execution->payload_dying(payload) : 0;
}

void refrace_payload_called_back(const void* payload) {
  if (the_execution != nullptr) the_execution->payload_called_back(payload);
}

void refrace_payload_run_script(std::uint32_t object) {
  if (object != 0) the_execution->run_script(object);
}
}

}  // namespace refrace
