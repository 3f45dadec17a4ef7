#include "program/op_table.hpp"

#include <array>
#include <optional>
#include <stdexcept>
#include <string>

namespace refrace {
namespace {

// Families register from static initialisers, so these must exist before any of those run, and a
// target's static destructors may still reach them.
std::vector<KindInfo>& kinds() {
  static auto* table = new std::vector<KindInfo>;
  return *table;
}

std::vector<OpInfo>& ops() {
  static auto* table = new std::vector<OpInfo>;
  return *table;
}

constinit std::array<std::optional<OpCode>, 1 << 8 * sizeof(KindId)> ending_ops{};

}  // namespace

KindId kind_id(std::string_view name) {
  for (std::size_t id = 0; id < kinds().size(); ++id) {
    if (kinds()[id].name == name) return static_cast<KindId>(id);
  }
  kinds().push_back({.name = name, .names = {}, .adapter_type = {}});
  detail::kind_rows = kinds().data();
  return static_cast<KindId>(kinds().size() - 1);
}

void define_kind(KindInfo info) {
  const KindId id = kind_id(info.name);
  kinds()[id] = std::move(info);
}

std::size_t kind_count() { return kinds().size(); }

OpCode add_op(OpInfo info) {
  const auto code = static_cast<OpCode>(ops().size());
  put_op(code, std::move(info));
  return code;
}

void put_op(OpCode code, OpInfo info) {
  if (code >= kMaxOpCodes || info.operands.size() > kMaxOperands) {
    throw std::length_error("the table of operations has no room for " + std::string(info.name));
  }
  // Rows stay where they are, since a file may declare more while some are in use.
  ops().reserve(kMaxOpCodes);
  while (ops().size() <= code) {
    ops().push_back({.name = "unused", .operands = {}, .weight = 0, .internal = true});
  }
  if (info.ends_variable) ending_ops[info.operands[0].kind] = code;
  ops()[code] = std::move(info);
  detail::op_rows = ops().data();
}

std::size_t op_count() { return ops().size(); }

std::vector<OpCode> ops_named(std::string_view name) {
  std::vector<OpCode> codes;
  for (std::size_t code = 0; code < ops().size(); ++code) {
    if (ops()[code].name == name && !ops()[code].internal) {
      codes.push_back(static_cast<OpCode>(code));
    }
  }
  return codes;
}

OpCode op_that_ends(KindId kind) {
  if (const std::optional<OpCode> code = ending_ops[kind]) return *code;
  throw std::logic_error("no operation ends a " + std::string(kind_info(kind).name));
}

}  // namespace refrace
