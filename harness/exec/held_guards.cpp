// What a thread may do while it holds guards. A writer may wait for readers, so a thread that wrote
// under a guard could wait for itself; and any drop may be such a write.
#include "exec/execution.hpp"
#include "exec/failing_allocation.hpp"
#include "program/declaration.hpp"

namespace refrace {

HeldGuards& Execution::held_guards() { return threads_[current_thread()].guards; }

void Execution::end_guards_of(BlockId block) {
  const std::vector<HeldGuards::Guard>& stack = held_guards().stack;
  while (!stack.empty() && stack.back().block == block) {
    const std::uint32_t guard = stack.back().variable;
    runner_->step();
    run_op({.code = op_that_ends(variables_[guard].kind), .arguments = {guard}}, block,
           Call::kImplicit, 0);
  }
}

void Execution::make_way_for(const OpInfo& info, BlockId block) {
  const bool blocks =
      info.blocks || (info.declaration != nullptr && info.declaration->habits.waits);
  if (blocks || (!info.fits_under_guard && !writes_under_guard_)) end_guards_of(block);
}

void Execution::run_script_block(BlockId block) {
  HeldGuards& guards = held_guards();
  if (!guards.stack.empty() && !writes_under_guard_) return guards.skipped_scripts.push_back(block);
  const SureAllocations sure;
  run_block(block);
  end_variables_of(block);
}

void Execution::forget_newest_guard() {
  HeldGuards& guards = held_guards();
  guards.stack.pop_back();
  if (!guards.stack.empty()) return;
  for (const BlockId script : std::exchange(guards.skipped_scripts, {})) end_variables_of(script);
}

}  // namespace refrace
