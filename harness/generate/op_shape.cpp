#include "generate/op_shape.hpp"

#include <algorithm>

namespace refrace {
namespace {

// A guard is about the cell that it is made from.
KindId subject_of(const Operand& operand) {
  const std::string_view lender = kind_info(operand.kind).lent_by;
  return lender.empty() ? operand.kind : kind_id(lender);
}

}  // namespace

bool takes(const OpInfo& info, KindId kind) {
  return std::ranges::any_of(info.operands, [&](const Operand& operand) {
    return (operand.role == Role::Read || operand.role == Role::Consumed) && operand.kind == kind;
  });
}

bool takes_a_handle(const OpInfo& info) {
  return std::ranges::any_of(info.operands, [](const Operand& operand) {
    return (operand.role == Role::Read || operand.role == Role::Consumed) &&
           !kind_info(operand.kind).shared;
  });
}

bool has_role(const OpInfo& info, Role role) {
  return std::ranges::find(info.operands, role, &Operand::role) != info.operands.end();
}

bool derives(const OpInfo& info, KindId kind) {
  return info.declaration == nullptr && info.has_result() && info.operands[0].kind == kind &&
         !has_role(info, Role::Consumed) && !has_role(info, Role::Number) &&
         (info.creates_object || takes_a_handle(info)) &&
         std::ranges::none_of(info.operands, [](const Operand& operand) {
           return operand.is_variable() && kind_info(subject_of(operand)).shared;
         });
}

bool is_keyed(const OpInfo& info) {
  return info.declaration == nullptr && has_role(info, Role::Number) && takes_a_handle(info);
}

bool writes_an_entry(const OpInfo& info) {
  return is_keyed(info) && !info.has_result() &&
         std::ranges::count(info.operands, Role::Read, &Operand::role) > 1;
}

bool converts(const OpInfo& info, KindId from) {
  const auto& operands = info.operands;
  return operands.size() == 2 && operands[0].is_variable() && operands[1].is_variable() &&
         operands[0].kind != from && operands[1].kind == from &&
         (info.has_result() || kind_info(operands[0].kind).shared);
}

bool empties_a_cell(const OpInfo& info, KindId kind) {
  return info.operands.size() == 1 && info.operands[0].role == Role::Read &&
         info.operands[0].kind == kind && info.yields == Yields::Nothing;
}

bool share_a_subject(const OpInfo& a, const OpInfo& b) {
  const auto common_need = std::ranges::find_first_of(a.needs, b.needs) != a.needs.end();
  return common_need || std::ranges::any_of(a.operands, [&](const Operand& left) {
           return left.is_variable() && kind_info(left.kind).hold != Hold::Strong &&
                  std::ranges::any_of(b.operands, [&](const Operand& right) {
                    return right.is_variable() && subject_of(right) == subject_of(left);
                  });
         });
}

}  // namespace refrace
