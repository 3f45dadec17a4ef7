#include <algorithm>

#include "generate/generate.hpp"

namespace refrace {
namespace {

// Operations count as the same from each end of the block, up to the first that differs.
std::uint16_t new_index(std::uint16_t index, const Block& before, const Block& after) {
  const auto same = [](const Op& a, const Op& b) { return a.code == b.code; };
  const auto first_change = std::ranges::mismatch(before, after, same).in1 - before.begin();
  if (index < first_change || index >= before.size()) return index;
  return std::max<std::ptrdiff_t>(index + std::ssize(after) - std::ssize(before), first_change);
}

}  // namespace

void carry_over(Schedule& schedule, const Program& before, const Program& after) {
  std::erase_if(schedule, [&](const Decision& decision) {
    return (!decision.thread().is_spawned() && decision.at.thread > after.threads) ||
           (decision.switches() && !decision.next().is_spawned() && decision.value > after.threads);
  });
  for (Decision& decision : schedule) {
    Position& at = decision.at;
    if (decision.thread().is_spawned() || at.thread > before.threads) continue;
    at.op = new_index(at.op, before.blocks[at.thread], after.blocks[at.thread]);
  }
}

}  // namespace refrace
