#include "shrink/warm_up.hpp"

#include "program/calls.hpp"
#include "program/limits.hpp"

namespace refrace {
namespace {

void start_with_short_lives(Program& program, BlockId block, std::uint32_t objects,
                            Random& random) {
  if (program.size() + std::size_t{2} * objects > kMaxOps ||
      program.variables.size() + objects > kMaxVariables) {
    return;
  }
  const OpCode make = ops_named("make")[0];
  const KindId strong = op_info(make).operands[0].kind;
  Block past;
  std::vector<std::uint32_t> live;
  for (std::uint32_t left = objects; left > 0 || !live.empty();) {
    if (live.empty() || (left > 0 && random.percent(50))) {
      --left;
      live.push_back(static_cast<std::uint32_t>(program.variables.size()));
      program.variables.push_back({strong, {}});
      past.push_back({.code = make, .arguments = {live.back()}});
    } else {
      std::swap(live[random.below(live.size())], live.back());
      past.push_back({.code = op_that_ends(strong), .arguments = {live.back()}});
      live.pop_back();
    }
  }
  program.blocks[block].insert(program.blocks[block].begin(), past.begin(), past.end());
}

}  // namespace

void add_warm_up(Program& program, Random& random) {
  // Its `Shared` is new in each run, and its target may have no `make`.
  if (has_calls(program) && program.variables.empty()) return;
  start_with_short_lives(program, kSetup, random.between(1, 8), random);
  // An earlier program may have done its harm by a race, which the set-up cannot repeat.
  if (program.threads > 1 && random.percent(50)) {
    for (BlockId thread = 1; thread <= program.threads; ++thread) {
      start_with_short_lives(program, thread, random.between(1, 4), random);
    }
  }
  rename_variables(program);
}

}  // namespace refrace
