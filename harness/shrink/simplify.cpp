#include "shrink/simplify.hpp"

#include <algorithm>

namespace refrace {
namespace {

std::span<const Operand> inputs_of(const OpInfo& info) {
  return std::span(info.operands).subspan(info.has_result() ? 1 : 0);
}

bool takes_less(const OpInfo& plain, const OpInfo& info) {
  const std::span<const Operand> some = inputs_of(plain);
  const std::span<const Operand> all = inputs_of(info);
  const auto alike = [](const Operand& a, const Operand& b) {
    return a.is_variable() && a.role == b.role && a.kind == b.kind;
  };
  const auto is_met = [&](std::string_view need) {
    return std::ranges::find(info.needs, need) != info.needs.end();
  };
  // `follow a` may be there only for the release in it, and needs a second object that `drop` does
  // not.
  const bool only_drops = some.size() == all.size() && plain.ends_variable && !info.ends_variable;
  return plain.weight != 0 && !some.empty() && (some.size() < all.size() || only_drops) &&
         std::ranges::equal(some, all.first(some.size()), alike) &&
         std::ranges::all_of(plain.needs, is_met);
}

}  // namespace

void replace_variable(Program& program, std::uint32_t from, std::uint32_t to) {
  for (Block& block : program.blocks) {
    for (Op& op : block) {
      for_each_variable(op, [&](const Operand&, std::uint32_t& variable) {
        if (variable == from) variable = to;
      });
    }
  }
}

std::optional<OpCode> op_that_copies(KindId kind) {
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(static_cast<OpCode>(code));
    if (info.has_result() && info.operands.size() == 2 && info.needs.empty() &&
        info.operands[0].kind == kind && info.operands[1].kind == kind &&
        info.operands[1].role == Role::Read) {
      return static_cast<OpCode>(code);
    }
  }
  return std::nullopt;
}

bool simplify_op(Program& program, BlockId block, std::size_t index, OpCode code) {
  const Op op = program.blocks[block][index];
  const OpInfo& plain = op_info(code);
  if (!takes_less(plain, op.info())) return false;
  Op simpler{.code = code};
  std::copy_n(op.arguments.begin() + (op.info().has_result() ? 1 : 0), inputs_of(plain).size(),
              simpler.arguments.begin() + (plain.has_result() ? 1 : 0));
  if (plain.has_result()) {
    // The target is sure to have only the kinds that the program already uses.
    const KindId kind = plain.operands[0].kind;
    if (!op.info().has_result() ||
        std::ranges::count(program.variables, kind, &Variable::kind) == 0) {
      return false;
    }
    const std::uint32_t old = op.arguments[0];
    simpler.arguments[0] = old;
    if (program.variables[old].kind != kind) {
      simpler.arguments[0] = static_cast<std::uint32_t>(program.variables.size());
      program.variables.push_back({kind, {}});
      const Op old_end{.code = op_that_ends(program.variables[old].kind), .arguments = {old}};
      const Op new_end{.code = op_that_ends(kind), .arguments = {simpler.arguments[0]}};
      for (Block& ops : program.blocks) std::ranges::replace(ops, old_end, new_end);
    }
  }
  program.blocks[block][index] = simpler;
  return true;
}

}  // namespace refrace
