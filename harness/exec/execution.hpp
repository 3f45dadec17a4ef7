// Runs one program on the target, and records its history. Faults of lifetime that need no model
// are reported the moment they happen, before they can corrupt anything else.
#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "exec/binding.hpp"
#include "exec/family.hpp"
#include "exec/held_guards.hpp"
#include "exec/items.hpp"
#include "exec/ledger.hpp"
#include "exec/plan.hpp"
#include "exec/stragglers.hpp"
#include "memory/arena.hpp"
#include "model/verdict.hpp"
#include "program/limits.hpp"
#include "sched/runner.hpp"

namespace refrace {

struct VariableState {
  void* storage = nullptr;
  const ErasedType* type = nullptr;  // null for a kind that its family stores by itself
  KindId kind = 0;
  BlockId owner = kSetup;
  bool is_cell = false;
  bool keeps_alive = false;
  bool constructed = false;
  bool full = false;  // a handle that names something; a cell whose destruction has not begun
  bool busy = false;  // an operation is using the handle, so a script that it sets off must not
  bool alias = false;
  ObjectId object = 0;
  std::uint32_t copies = 0;
};

struct ExecutionCounts {
  std::array<std::uint64_t, kMaxOpCodes> calls;
  std::array<std::uint64_t, kMaxOpCodes> calls_with_result;  // one that is not empty, or 0
  std::array<std::uint64_t, kMaxOpCodes> unbroken_calls;     // those with unseen code and no step
  std::uint64_t should_synchronise;                          // calls of clone and drop
  std::uint64_t did_synchronise;                             // those that met an atomic or a lock
  std::uint64_t synchronised_calls;  // calls of any of the program's operations that did
  std::uint64_t eventful_exits;      // threads that synchronised as they exited
};

// In a history, any thread that the target has started and that runs freely.
inline constexpr ThreadId kFreeOwnThread = kMaxThreads + 1;

class Execution final : private Runner::Threads {
 public:
  // The target must be bound. `on_fault` must not return. There is one of these in a process.
  Execution(History& history, ExecutionCounts& counts,
            std::function<void(const Verdict&)> on_fault);
  ~Execution();
  // Null while there is none.
  static Execution* instance();

  // The program must stay as it is for all its runs.
  void load(const Program& program);
  // `layout` seeds the addresses of cells.
  void run(std::uint32_t layout, Runner& runner);
  RunNumber last_run() const { return runs_; }
  const Stragglers& stragglers() const { return stragglers_; }
  // Destroys the adapter's `Thread`s that last, and its `Process`. No run may follow.
  void shut_down();

  // The rest is for families.

  // Guards the ledger, the arena and the history where threads run in parallel. TSan cannot see
  // it, so it hides no race. Never call the target while holding it.
  class Lock {
   public:
    explicit Lock(Execution& execution) : held_(execution.parallel_ ? &execution.lock_ : nullptr) {
      if (held_ != nullptr) take();
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
      // Release: pairs with the acquire in take().
      if (held_ != nullptr) held_->clear(std::memory_order_release);
    }

   private:
    void take();

    std::atomic_flag* held_;
  };

  const Program& program() const { return *program_; }
  ThreadId last_thread() const { return static_cast<ThreadId>(program_->threads); }
  const Plan& plan() const { return plan_; }
  const OpSet& ops_used() const { return ops_used_; }
  History& history() { return history_; }
  Ledger& ledger() { return ledger_; }
  Arena& arena() { return arena_; }
  Runner& runner() { return *runner_; }
  std::span<VariableState> variables() { return variables_; }
  static ThreadId current_thread();
  bool has_aliases() const { return has_aliases_; }
  // Not in a program that states results, which a failure would change.
  bool allocations_may_fail() const { return allocations_may_fail_; }

  // Those of the calling thread.
  HeldGuards& held_guards();
  bool writes_under_guard() const { return writes_under_guard_; }
  bool uses_guards() const { return uses_guards_; }
  // Once the target has destroyed it.
  void forget_newest_guard();
  // Newest first.
  void end_guards_of(BlockId block);

  bool is_running() const { return running_; }
  // Whether other threads may be running.
  bool is_concurrent() const { return concurrent_; }
  // On thread 0, while it is not: has that thread call `errand`.
  void run_on(ThreadId thread, const std::function<void()>& errand);
  // Of the harness's own accord.
  void run_unwritten(const Op& op) { run_op(op, current_thread(), Call::kImplicit, 0); }

  // Makes the variable name `copies` references to the object; none leaves it empty.
  void fill(VariableState& variable, ObjectId object, std::uint32_t copies = 1);
  // Runs the adapter's destructor on it.
  void destroy(VariableState& variable);
  // The live object whose payload is here, which `call` has come by; 0 for null.
  ObjectId identify(const void* payload, const Call& call);
  // The first strong handle of the object's script, if it has a full one that no other thread has
  // borrowed: a Strong need not be safe to copy from two threads at once.
  VariableState* borrow_handle_of(ObjectId object);

  // Records `body`, which returns the result, as one call.
  template <class Body>
  std::int64_t record(Call& call, Body body) {
    const Outer outer = begin(call);
    call.result = body();
    end(call, outer);
    return call.result;
  }

  [[noreturn]] void fail(const Verdict& verdict);
  // For a debugger: see DebuggerStop.
  void stop_at_call(std::optional<std::uint32_t> call) { stop_at_call_ = call; }

  void payload_born(const void* payload, std::uint64_t token);
  ObjectId payload_dying(const void* payload);
  void run_script(ObjectId object);
  void payload_called_back(const void* payload);
  void item_used(std::uint64_t word);
  std::uint64_t item_copied(std::uint64_t word);
  void item_destroyed(std::uint64_t word);

 private:
  struct Outer {
    bool lock_free;
    std::uint64_t synchronisations;
    std::uint64_t unseen_calls;
  };
  struct ThreadState {
    void* registration = nullptr;  // the adapter's Thread
    Call exit;
    Outer outside_exit{};
    HeldGuards guards;
  };

  void prepare(std::uint32_t layout);
  void run_thread(ThreadId thread) override;
  void thread_ended(ThreadId thread) override;
  void run_main_thread();
  void run_other_thread(ThreadId thread);
  void resume_each();
  void run_errands();
  bool stays(ThreadId thread) const;
  void call_hooks(void (*Family::Hooks::*hook)(Execution&));
  void register_thread(ThreadId thread);
  void run_block(BlockId block);
  void run_turns(std::span<const PlannedTurn> turns, BlockId block);
  void run_by_role(std::span<const PlannedTurn> turns);
  void run_op(const Op& op, BlockId block, std::uint16_t index, ObjectId new_object);
  void make_way_for(const OpInfo& info, BlockId block);
  void run_script_block(BlockId block);
  void end_variable(std::uint32_t index);
  void end_variables_of(BlockId block);
  void undo_cycle(std::uint32_t variable);
  void clean_up();
  void collect();
  void collect_everywhere();
  void await_own_threads();
  // Whether objects may outlive their run. A free thread of the target's goes by the real clock,
  // which is too slow to wait for.
  bool defers() const { return deferred_ || (parallel_ && runner_->has_met_own_threads()); }
  void end_unused_scripts();
  std::uint32_t deaths();
  ObjectId first_survivor();
  Outer begin(Call& call);
  void end(Call& call, const Outer& outer);

  History& history_;
  ExecutionCounts& counts_;
  std::function<void(const Verdict&)> on_fault_;
  std::optional<std::uint32_t> stop_at_call_;
  std::vector<const ErasedType*> types_;  // by kind
  void* process_ = nullptr;               // the adapter's
  const ErasedType* thread_type_;
  detail::ErasedFunction collect_;
  bool deferred_;
  bool weak_keeps_payload_;
  bool confined_;  // the counts are plain, so threads must run one after another
  bool speculates_;
  OpSet lock_free_;
  bool has_aliases_ = binding::function("alias") != nullptr;
  bool writes_under_guard_ = binding::trait("writes_under_guard").has_value();
  bool survives_bad_alloc_ = binding::function("survives_bad_alloc") != nullptr;

  const Program* program_ = nullptr;
  OpSet ops_used_;
  bool uses_guards_ = false;
  bool allocations_may_fail_ = false;
  std::vector<VariableState> unused_variables_;  // as each run starts with them
  Plan plan_;

  Runner* runner_ = nullptr;
  bool parallel_ = false;
  std::atomic_flag lock_;
  Ledger ledger_;
  Items items_;
  RunNumber runs_ = 0;
  Stragglers stragglers_;
  Arena arena_;
  std::vector<VariableState> variables_;
  std::vector<std::optional<ThreadId>> borrowers_;  // by block
  std::array<ThreadState, kMaxThreads + 1> threads_;
  std::array<void*, kMaxThreads + 1> lasting_registrations_{};  // of threads that never exit
  std::uint32_t deaths_ = 0;
  std::atomic<bool> died_on_own_thread_ = false;
  const std::function<void()>* errand_ = nullptr;
  bool concurrent_ = false;
  bool scripts_run_ = false;
  bool running_ = false;
};

// Throws std::invalid_argument if the adapter's `lock_free` has a word that names no operation.
OpSet declared_lock_free();

}  // namespace refrace
