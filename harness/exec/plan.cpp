#include "exec/plan.hpp"

namespace refrace {

Plan::Plan(const Program& program)
    : has_calls(refrace::has_calls(program)),
      has_waiting_calls(refrace::has_waiting_calls(program)) {
  if (has_waiting_calls) call_again.set();
  for (const std::vector<Turn>& turns : unroll(program)) {
    const bool is_setup = blocks.empty();
    blocks.emplace_back().reserve(turns.size());
    std::uint16_t lines_seen = 0;
    for (const Turn& turn : turns) {
      PlannedTurn planned{turn};
      const OpInfo& info = turn.op.info();
      if (turn.index == lines_seen) {
        ++lines_seen;
        if (info.creates_object) planned.new_object = ++numbered_objects;
      }
      if (is_setup && is_call(turn.op) && info.declaration->habits.role != 0) {
        planned.thread = owner_of_role(program, info.declaration->habits.role);
      }
      if (turn.op.in_drain) call_again.set(planned.thread);
      (turn.op.in_drain ? drain : blocks.back()).push_back(planned);
    }
  }
}

}  // namespace refrace
