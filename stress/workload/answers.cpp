#include "workload/answers.hpp"

#include <algorithm>

#include "program/random.hpp"

namespace refrace {

std::vector<Answer> answers_in(const History& history, std::optional<std::uint32_t> blamed) {
  std::vector<Answer> answers;
  std::uint64_t effects = 0;
  std::uint32_t destructors = 0;
  for (const Event& event : history.recorded_events()) {
    if (event.kind == Event::Kind::Dying) ++destructors;
    if (event.kind == Event::Kind::Died) --destructors;
    if (event.kind != Event::Kind::End) continue;
    const Call& call = history.calls[event.subject];
    if (destructors > 0) {
      effects = mix(mix(effects, call.result), std::uint64_t{call.block} << 16 | call.index);
    } else if (call.index != Call::kImplicit) {
      answers.push_back({call.block, call.index, call.id == blamed, call.result, effects});
    }
  }
  return answers;
}

Agreement compare_answers(const Program& program, std::span<const Answer> left,
                          std::span<const Answer> right, bool deaths_are_timed) {
  Agreement agreement;
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    const Answer& one = left[i];
    const Answer& other = right[i];
    // The order of destructors is each library's own, and their scripts can change any cell.
    if (one.effects != other.effects || one.block != other.block || one.index != other.index) break;
    const Yields yields = program.blocks[one.block][one.index].info().yields;
    if (one.result == other.result) {
      agreement.equal += yields != Yields::Nothing ? 1 : 0;
      continue;
    }
    // A library may hold counts that no owner accounts for, and only the model knows when.
    const bool is_count = yields == Yields::Number;
    if (one.rejected || other.rejected || (deaths_are_timed && !is_count)) agreement.broken_at = i;
    // After any other difference, the two go on from different states.
    if (agreement.broken_at || !is_count) break;
  }
  return agreement;
}

}  // namespace refrace
