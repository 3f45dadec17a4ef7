// Box: a sole owner, whose clone is a new object.
#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

constinit const Capability<calls::Boxes> kCalls("boxes");
constexpr std::string_view kBox = "box";

ObjectId object_in(Action& action) {
  return action.execution().identify(kCalls->payload(action.storage(0)), action.call());
}

// `due` is the object that the box should now own.
std::int64_t yield_box(Action& action, ObjectId due) {
  const ObjectId object = object_in(action);
  action.execution().fill(action.variable(0), object);
  action.call().detail = due;
  return object;
}

std::int64_t make(Action& action) {
  const NewObject made = new_object(action);
  kCalls->make(action.destination(), made.token);
  return yield_box(action, made.id);
}

std::int64_t clone(Action& action) {
  const NewObject made = new_object(action);
  kCalls->clone(action.destination(), action.storage(1), made.token);
  return yield_box(action, made.id);
}

std::int64_t move(Action& action) {
  action.variable(0).type->move(action.destination(), action.storage(1));
  action.execution().destroy(action.variable(1));
  return yield_box(action, action.argument(1));
}

std::int64_t reset(Action& action) {
  action.variable(0).type->reset(action.storage(0));
  return 0;
}

std::int64_t through_raw(Action& action) {
  kCalls->through_raw(action.storage(0));
  action.call().detail = action.argument(0);
  return object_in(action);
}

Objection acquire_new(Model& model, const Call& call) {
  return acquire_exactly(model, call, call.detail);
}

const Family kFamily(
    {{.name = kBox,
      .names = {"box"},
      .adapter_type = "Box",
      .hold = Hold::Strong,
      .keeps_alive = true}},
    {
        {{.name = "make_box",
          .operands = {result(kBox), optional_script()},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 3,
          .creates_object = true},
         make,
         {.at_end = acquire_new}},
        {{.name = "clone",
          .operands = {result(kBox), reads(kBox)},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 2},
         clone,
         {.at_end = acquire_new},
         has_room},
        {{.name = "move",
          .operands = {result(kBox), consumes(kBox)},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 2},
         move,
         {.at_end = gives_detail},
         [](Action& action) { return !moves_onto_itself(action.call()); }},
        {{.name = "drop",
          .operands = {consumes(kBox)},
          .needs = kCalls.needed(),
          .weight = 2,
          .ends_variable = true},
         destroy_first,
         {.at_begin = release_first}},
        {{.name = "reset", .operands = {consumes(kBox)}, .needs = kCalls.needed(), .weight = 1},
         reset,
         {.at_begin = release_first}},
        {{.name = "through_raw",
          .operands = {reads(kBox)},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 1},
         through_raw,
         {.at_end = gives_detail}},
    });

}  // namespace
}  // namespace refrace::runtime
