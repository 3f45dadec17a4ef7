#include "generate/swarm.hpp"

#include <algorithm>

#include "generate/op_shape.hpp"
#include "program/calls.hpp"

namespace refrace {

OpSet pick_swarm(Random& random, const OpSet& allowed) {
  if (random.percent(10)) return allowed;
  std::vector<OpCode> codes;
  codes.reserve(allowed.count());
  for_each_code(allowed, [&](OpCode code) {
    if (op_info(code).weight != 0) codes.push_back(code);
  });
  OpSet swarm;
  if (codes.empty()) return swarm;
  const std::size_t sprinkled = random.between(0, 4);
  for (std::uint32_t themes = random.between(1, 3); themes > 0; --themes) {
    const OpCode theme = random.pick(codes);
    swarm.set(theme);
    for (const OpCode code : codes) {
      if (share_a_subject(op_info(theme), op_info(code)) && random.percent(60)) swarm.set(code);
    }
  }
  for (const OpCode code : codes) {
    const OpInfo& info = op_info(code);
    const bool basic =
        info.needs.empty() && !info.operands.empty() &&
        std::ranges::all_of(info.operands, [](const Operand& operand) {
          return operand.is_variable() && kind_info(operand.kind).hold == Hold::Strong;
        });
    if ((basic && random.percent(35)) || random.below(codes.size()) < sprinkled) swarm.set(code);
  }
  return swarm;
}

void append_ops(Builder& builder, Program& program, BlockId block, std::uint32_t count) {
  for (; count > 0; --count) builder.add_random_op(block, program.blocks[block].size());
}

void add_random_script(Builder& builder, Program& program, Random& random) {
  append_ops(builder, program, add_script(program), random.between(1, 3));
  builder.attach_script(program.scripts());
}

void tidy(Program& program) {
  put_calls_in_order(program);
  for (auto block = static_cast<BlockId>(program.blocks.size() - 1); block != kSetup; --block) {
    const bool orphan =
        program.is_script(block) && std::ranges::none_of(program.blocks[kSetup], [&](const Op& op) {
          return script_of(op) == block - program.threads;
        });
    if (orphan || program.blocks[block].empty()) remove_block(program, block);
  }
  rename_variables(program);
}

}  // namespace refrace
