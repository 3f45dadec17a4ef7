#include "program/program.hpp"

#include <algorithm>
#include <limits>

namespace refrace {

std::size_t Program::size() const {
  std::size_t total = 0;
  for (const Block& block : blocks) total += block.size();
  return total;
}

bool Program::states_results() const {
  return std::ranges::any_of(blocks, [](const Block& block) {
    return std::ranges::any_of(block, [](const Op& op) { return op.expected.has_value(); });
  });
}

OpSet Program::ops_used() const {
  OpSet used;
  for (const Block& block : blocks) {
    for (const Op& op : block) used.set(op.code);
  }
  return used;
}

std::uint32_t* script_argument(Op& op) {
  const auto& operands = op.info().operands;
  if (operands.empty() || operands.back().role != Role::Script) return nullptr;
  return &op.arguments[operands.size() - 1];
}

std::uint32_t script_of(const Op& op) {
  const std::uint32_t* script = script_argument(const_cast<Op&>(op));
  return script != nullptr ? *script : 0;
}

std::vector<BlockId> owners_of_variables(const Program& program) {
  std::vector<BlockId> owners(program.variables.size(), kSetup);
  for (BlockId block = 1; block < program.blocks.size(); ++block) {
    for (const Op& op : program.blocks[block]) {
      for_each_variable(op, [&](const Operand& operand, std::uint32_t variable) {
        if (!kind_info(operand.kind).shared) owners[variable] = block;
      });
    }
  }
  return owners;
}

bool is_valid(const Program& program) {
  const std::vector<BlockId> owners = owners_of_variables(program);
  std::vector<bool> attached(program.scripts() + 1);
  bool valid = true;
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    for (const Op& op : program.blocks[block]) {
      for_each_variable(op, [&](const Operand& operand, std::uint32_t variable) {
        valid &= program.variables[variable].kind == operand.kind;
        valid &= block == kSetup || kind_info(operand.kind).shared || owners[variable] == block;
      });
      if (const std::uint32_t script = script_of(op); script != 0) {
        if (block != kSetup || script > program.scripts() || attached[script]) return false;
        attached[script] = true;
      }
    }
  }
  return valid;
}

BlockId add_thread(Program& program) {
  ++program.threads;
  program.blocks.emplace(program.blocks.begin() + program.threads);
  return program.threads;
}

BlockId add_script(Program& program) {
  program.blocks.emplace_back();
  return program.script_block(program.scripts());
}

void remove_block(Program& program, BlockId block) {
  program.blocks.erase(program.blocks.begin() + block);
  if (program.is_thread(block)) {
    --program.threads;
    return;
  }
  const std::uint32_t removed = block - program.threads;
  for (Op& op : program.blocks[kSetup]) {
    std::uint32_t* script = script_argument(op);
    if (script != nullptr && *script >= removed) *script = *script == removed ? 0 : *script - 1;
  }
}

void rename_variables(Program& program) {
  constexpr auto kUnseen = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> new_index(program.variables.size(), kUnseen);
  std::vector<std::size_t> named(kind_count());
  std::vector<Variable> variables;
  for (Block& block : program.blocks) {
    for (Op& op : block) {
      for_each_variable(op, [&](const Operand& operand, std::uint32_t& variable) {
        if (new_index[variable] == kUnseen) {
          new_index[variable] = static_cast<std::uint32_t>(variables.size());
          const auto& names = kind_info(operand.kind).names;
          const std::size_t ordinal = named[operand.kind]++;
          std::string name(names[ordinal % names.size()]);
          if (ordinal >= names.size()) name += std::to_string(ordinal / names.size() + 1);
          variables.push_back({operand.kind, std::move(name)});
        }
        variable = new_index[variable];
      });
    }
  }
  program.variables = std::move(variables);
}

}  // namespace refrace
