// What the runtime can do with variables beyond the general operations: copy and move a shared
// weak one, use a slot as an atomic property, and a strong handle as a plain one.
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

using calls::Copy;

constinit const Capability<calls::Variables> kCalls("variables");

constexpr Table kTemporary("target of a call's own weak variable");

template <bool Moves>
Objection fill_temporary(Model& model, const Call& call) {
  model.state.set(kTemporary(call.id), model.state.get(kCells(call.arguments[1])));
  if (Moves) set_weak_slot(model, call.arguments[1], 0);
  return nullptr;
}

Objection load_temporary(Model& model, const Call& call) {
  const auto target = static_cast<ObjectId>(model.state.set(kTemporary(call.id), 0));
  return target != 0 ? upgrade_to(model, call, target) : require(call.result == 0, kNeverInCell);
}

std::int64_t peek_weak(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  Ref found = kCalls->load_autoreleased(action.storage(0));
  const ObjectId object = identify(action, found);
  shadow.autorelease(object, found);
  return object;
}

std::int64_t get_property(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  Ref found = kCalls->get_property(action.storage(0));
  const ObjectId object = identify(action, found);
  shadow.return_value(object, found);
  return object;
}

// The pool's shadow acquires the result.
Objection found_in_cell(Model& model, const Call& call) {
  const auto held = static_cast<ObjectId>(model.state.get(kCells(call.arguments[0])));
  return require(held == call.object() && !model.dead(held), kNeverInCell);
}

Objection peek_weak_step(Model& model, const Call& call) {
  const auto held = static_cast<ObjectId>(model.state.get(kCells(call.arguments[0])));
  return held != 0 && call.result == 0 ? upgrade_to(model, call, held) : found_in_cell(model, call);
}

// Calls a setter on operand 0, and leaves the object that it stores as argument 1.
void assign(Action& action, void (*setter)(void*, Ref, const Copy*)) {
  Ref value = borrow(action, 1);
  if (action.argument(2) == 0) return setter(action.storage(0), value, nullptr);
  const NewObject made = new_object(action);
  action.call().arguments[1] = made.id;
  const Copy copy{Copy::Fresh, made.token};
  setter(action.storage(0), value, &copy);
}

std::int64_t set_property(Action& action) {
  assign(action, kCalls->set_property);
  return 0;
}

Objection set_property_step(Model& model, const Call& call) {
  if (model.dead(call.arguments[1])) return "{call} stored a value that had been seen dead";
  model.release(swap_slot(model, call.arguments[0], call.arguments[1]));
  return nullptr;
}

std::int64_t store_strong(Action& action) {
  assign(action, kCalls->store_strong);
  return action.yield_strong();
}

// The harness looks for a retain cycle only when the set-up gives a script a Result.
bool may_store_strong(Action& action) {
  const bool scripts = action.execution().program().is_script(action.variable(0).owner);
  return !(scripts && action.call().block == kSetup) && has_room(action);
}

const Family kFamily(
    {}, {
            {{.name = "load_weak_copied",
              .operands = {result(kStrong), reads(kWeakSlot)},
              .yields = Yields::Object,
              .needs = kCalls.needed(),
              .weight = 8},
             [](Action& action) -> std::int64_t {
               return yield(action, kCalls->load_copied(action.storage(1)));
             },
             {.atomic = fill_temporary<false>, .at_end = load_temporary}},
            {{.name = "load_weak_moved",
              .operands = {result(kStrong), reads(kWeakSlot)},
              .yields = Yields::Object,
              .needs = kCalls.needed(),
              .weight = 5},
             [](Action& action) -> std::int64_t {
               return yield(action, kCalls->load_moved(action.storage(1)));
             },
             {.atomic = fill_temporary<true>, .at_end = load_temporary}},
            {{.name = "peek_weak",
              .operands = {reads(kWeakSlot)},
              .yields = Yields::Object,
              .needs = kCalls.needed(),
              .weight = 3},
             peek_weak,
             {.atomic = peek_weak_step}},
            {{.name = "get_property",
              .operands = {reads(kSlot)},
              .yields = Yields::Object,
              .needs = kCalls.needed(),
              .weight = 6},
             get_property,
             {.atomic = found_in_cell}},
            {{.name = "set_property",
              .operands = {reads(kSlot), reads(kStrong), one_of({"retain", "copy"})},
              .needs = kCalls.needed(),
              .weight = 3},
             set_property,
             {.atomic = set_property_step},
             has_room},
            {{.name = "store_strong",
              .operands = {consumes(kStrong), reads(kStrong), one_of({"retain", "copy"})},
              .yields = Yields::Object,
              .needs = kCalls.needed(),
              .weight = 4},
             store_strong,
             {.at_begin = release_first,
              .at_end =
                  [](Model& model, const Call& call) {
                    return acquire_exactly(model, call, call.arguments[1]);
                  }},
             may_store_strong},
        });

}  // namespace
}  // namespace refrace::runtime
