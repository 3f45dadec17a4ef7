#include "exec/family.hpp"

namespace refrace {
namespace {

constinit std::array<Behaviour, kMaxOpCodes> behaviours{};

std::vector<Family::Hooks>& all_hooks() {
  static auto* hooks = new std::vector<Family::Hooks>;
  return *hooks;
}

OpCode add_internal_op(std::string_view name) {
  return add_op({.name = name, .operands = {}, .weight = 0, .internal = true});
}

const OpCode kExit = add_internal_op("exit");
const OpCode kCollect = add_internal_op("collect");
const std::array kFixtureOps = {add_internal_op("Shared()"), add_internal_op("~Shared()"),
                                add_internal_op("Local()"), add_internal_op("~Local()")};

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

void set_behaviour(OpCode code, Behaviour behaviour) { behaviours[code] = behaviour; }
const Behaviour& behaviour_of(OpCode code) { return behaviours[code]; }
const std::vector<Family::Hooks>& family_hooks() { return all_hooks(); }

OpCode exit_op() { return kExit; }
OpCode collect_op() { return kCollect; }
OpCode fixture_op(Fixture fixture) { return kFixtureOps[static_cast<std::size_t>(fixture)]; }

}  // namespace refrace
