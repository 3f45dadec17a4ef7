#include "shrink/warm_up.hpp"

#include "program/limits.hpp"

namespace refrace {

void add_warm_up(Program& program, Random& random) {
  constexpr std::uint32_t kMostObjects = 8;
  if (program.size() + std::size_t{2} * kMostObjects > kMaxOps ||
      program.variables.size() + kMostObjects > kMaxVariables) {
    return;
  }
  const OpCode make = ops_named("make")[0];
  const KindId strong = op_info(make).operands[0].kind;
  Block past;
  std::vector<std::uint32_t> live;
  for (std::uint32_t left = random.between(1, kMostObjects); left > 0 || !live.empty();) {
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
  Block& setup = program.blocks[kSetup];
  setup.insert(setup.begin(), past.begin(), past.end());
  rename_variables(program);
}

}  // namespace refrace
