// The end of an execution: the leftover handles, and every chance for what is still alive to die.
#include "exec/execution.hpp"

namespace refrace {

void Execution::collect() {
  Call call{.code = collect_op(), .thread = current_thread(), .block = current_thread()};
  record(call, [&] {
    collect_();
    return 0;
  });
}

// An epoch may have to advance a few times before anything dies, so while objects remain a quiet
// round is not yet the last.
void Execution::collect_everywhere() {
  constexpr int kMostQuietRounds = 8;
  if (collect_ == nullptr) return;
  const std::function<void()> errand = [this] { collect(); };
  for (int quiet = 0; quiet < (first_survivor() != 0 ? kMostQuietRounds : 1);) {
    const std::uint32_t before = deaths();
    for (ThreadId thread = 0; thread <= last_thread(); ++thread) run_on(thread, errand);
    quiet = deaths() == before ? quiet + 1 : 0;
  }
}

// A reclaimer may sleep between its rounds, and need many.
void Execution::await_own_threads() {
  const std::uint32_t most_quiet_rounds = defers() ? 2 : 256;
  for (std::uint32_t quiet = 0; quiet < most_quiet_rounds;) {
    const bool all_died = first_survivor() == 0;
    const bool may_do_more = runner_->let_own_threads_work(!all_died);
    // Relaxed: the ledger has a lock.
    const bool some_died = died_on_own_thread_.exchange(false, std::memory_order_relaxed);
    if (some_died) {
      end_unused_scripts();
      collect_everywhere();
    } else if (all_died || !may_do_more) {
      return;
    }
    quiet = some_died ? 0 : quiet + 1;
  }
}

std::uint32_t Execution::deaths() {
  const Lock lock(*this);
  return deaths_;
}

ObjectId Execution::first_survivor() {
  const Lock lock(*this);
  const ObjectId object = ledger_.first_survivor();
  return object != 0 ? object : items_.first_survivor();
}

// The set-up can fill the handles of a script that has no object, or that has already run. And no
// script runs on a thread of the target's.
void Execution::end_unused_scripts() {
  for (std::uint32_t script = 1; script <= program_->scripts(); ++script) {
    if (!ledger_.has_live_object(script)) end_variables_of(program_->script_block(script));
  }
}

void Execution::clean_up() {
  for (BlockId block = 0; block <= program_->threads; ++block) end_variables_of(block);
  end_unused_scripts();
  for (std::uint32_t index = 0; index < variables_.size(); ++index) {
    if (variables_[index].is_cell) end_variable(index);
  }
  call_hooks(&Family::Hooks::finishing);
  collect_everywhere();
  await_own_threads();
  if (!defers()) return;
  // What has not died by now may die in some later execution, where its script has no meaning.
  scripts_run_ = false;
  for (std::uint32_t script = 1; script <= program_->scripts(); ++script) {
    end_variables_of(program_->script_block(script));
  }
}

}  // namespace refrace
