// Weak handles. The harness cannot look into one, so it remembers which object each should name.
#include "families/bad_alloc.hpp"
#include "families/common.hpp"

namespace refrace {
namespace {

constinit const Primitive<void(Destination, const void*)> kDowngrade("downgrade");
constinit const Primitive<void(Destination, const void*)> kUpgrade("upgrade");

std::int64_t name_the_same_object(Action& action) {
  action.execution().fill(action.variable(0), action.argument(1));
  return 0;
}

std::int64_t downgrade(Action& action) {
  kDowngrade(action.destination(), action.storage(1));
  return name_the_same_object(action);
}

std::int64_t upgrade(Action& action) {
  kUpgrade(action.destination(), action.storage(1));
  return action.yield_strong();
}

std::int64_t clone(Action& action) {
  const auto copy = [&](Destination to) { action.variable(0).type->copy(to, action.storage(1)); };
  return throws_before_result(action, copy) ? kThrewBadAlloc : name_the_same_object(action);
}

// There is no telling what a move onto itself has left of a weak handle, so that is a drop.
std::int64_t move(Action& action) {
  action.variable(0).type->move(action.destination(), action.storage(1));
  action.execution().destroy(action.variable(1));
  return moves_onto_itself(action.call()) ? 0 : name_the_same_object(action);
}

std::int64_t reset(Action& action) {
  action.variable(0).type->reset(action.storage(0));
  return 0;
}

Objection add_weak(Model& model, const Call& call) {
  model.add_weak(call.arguments[1], 1);
  return nullptr;
}

Objection remove_weak(Model& model, const Call& call) {
  model.add_weak(call.arguments[0], -1);
  return nullptr;
}

const Family kWeakHandles(
    {{.name = kWeak, .names = {"w", "x", "y", "z"}, .adapter_type = "Weak", .hold = Hold::Weak}},
    {
        {{.name = "downgrade", .operands = {result(kWeak), reads(kStrong)}},
         downgrade,
         {.at_end = add_weak}},
        {{.name = "upgrade",
          .operands = {result(kStrong), reads(kWeak)},
          .yields = Yields::Object,
          .weight = 20},
         upgrade,
         {.at_end = [](Model& model,
                       const Call& call) { return upgrade_to(model, call, call.arguments[1]); }}},
        {{.name = "clone", .operands = {result(kWeak), reads(kWeak)}, .weight = 6},
         clone,
         {.at_end = add_weak}},
        {{.name = "move", .operands = {result(kWeak), consumes(kWeak)}, .weight = 3}, move},
        {{.name = "drop", .operands = {consumes(kWeak)}, .ends_variable = true},
         destroy_first,
         {.at_begin = remove_weak}},
        {{.name = "reset", .operands = {consumes(kWeak)}, .weight = 2},
         reset,
         {.at_begin = remove_weak}},
    });

}  // namespace
}  // namespace refrace
