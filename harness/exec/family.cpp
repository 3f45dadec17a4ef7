#include "exec/family.hpp"

namespace refrace {
namespace {

constinit std::array<Behaviour, kMaxOpCodes> behaviours{};

std::vector<Family::Hooks>& all_hooks() {
  static auto* hooks = new std::vector<Family::Hooks>;
  return *hooks;
}

const OpCode kExit = add_op({.name = "exit", .operands = {}, .weight = 0, .internal = true});
const OpCode kCollect = add_op({.name = "collect", .operands = {}, .weight = 0, .internal = true});

}  // namespace

Family::Family(std::vector<KindInfo> kinds, std::vector<Row> rows, Hooks hooks) {
  for (KindInfo& kind : kinds) define_kind(std::move(kind));
  for (Row& row : rows) {
    const OpCode code = add_op(std::move(row.info));
    set_steps(code, row.steps);
    behaviours[code] = {row.perform, row.applies};
  }
  all_hooks().push_back(hooks);
}

const Behaviour& behaviour_of(OpCode code) { return behaviours[code]; }
const std::vector<Family::Hooks>& family_hooks() { return all_hooks(); }

OpCode exit_op() { return kExit; }
OpCode collect_op() { return kCollect; }

}  // namespace refrace
