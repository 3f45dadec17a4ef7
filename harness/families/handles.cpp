// Strong handles: what every target has.
#include "families/common.hpp"

namespace refrace {
namespace {

constinit const Primitive<void(Destination, std::uint64_t)> kMake("make");
constinit const Primitive<std::uint64_t(const void*)> kReadPayload("read_payload");

std::int64_t make(Action& action) {
  const std::uint64_t token = action.new_token();
  kMake(action.destination(), token);
  const ObjectId object = action.yield_strong();
  if (object == 0 || action.execution().ledger().token_of(object) != token) {
    action.fail(FindingKind::WrongResult, "{call} did not give the object that it was to make");
  }
  return object;
}

std::int64_t clone(Action& action) {
  action.variable(0).type->copy(action.destination(), action.storage(1));
  return action.yield_strong();
}

std::int64_t move(Action& action) {
  action.variable(0).type->move(action.destination(), action.storage(1));
  action.execution().destroy(action.variable(1));
  return action.yield_strong();
}

std::int64_t reset(Action& action) {
  action.variable(0).type->reset(action.storage(0));
  if (Action::payload_of(action.storage(0)) != nullptr) {
    action.fail(FindingKind::WrongResult, "{call} assigned an empty handle, and left a full one");
  }
  return 0;
}

std::int64_t read(Action& action) {
  Execution& execution = action.execution();
  const void* payload = Action::payload_of(action.storage(0));
  const ObjectId object = action.argument(0);
  if (execution.identify(payload, action.call()) != object) {
    action.fail(FindingKind::WrongResult, "in {call}, the handle no longer names {object}", object);
  }
  if (kReadPayload(payload) != execution.ledger()[object].value) {
    action.fail(FindingKind::WrongResult, "{call} found the payload of {object} overwritten",
                object);
  }
  return object;
}

// `a = a->next`: the assignment may destroy the object that owns its source.
std::int64_t follow(Action& action) {
  Execution& execution = action.execution();
  const VariableState& source = execution.variables()[action.call().arguments[1]];
  action.call().detail = source.object;
  action.variable(0).type->copy(action.destination(), source.storage);
  return action.yield_strong();
}

bool has_handle_to_follow(Action& action) {
  Execution& execution = action.execution();
  const VariableState* source = execution.borrow_handle_of(action.argument(0));
  if (source == nullptr || source == &action.variable(0)) return false;
  action.call().arguments[1] = source - execution.variables().data();
  return true;
}

const Family kHandles(
    {{.name = kStrong,
      .names = {"a", "b", "c", "d", "e", "f", "g", "h"},
      .adapter_type = "Strong",
      .hold = Hold::Strong,
      .keeps_alive = true}},
    {
        {{.name = "make",
          .operands = {result(kStrong), optional_script()},
          .yields = Yields::Object,
          .weight = 5,
          .creates_object = true},
         make,
         {.at_end = acquire_result}},
        {{.name = "clone",
          .operands = {result(kStrong), reads(kStrong)},
          .yields = Yields::Object,
          .must_synchronise = true},
         clone,
         {.at_end =
              [](Model& model, const Call& call) {
                return acquire_exactly(model, call, call.arguments[1]);
              }}},
        {{.name = "move",
          .operands = {result(kStrong), consumes(kStrong)},
          .yields = Yields::Object,
          .weight = 4},
         move,
         {.at_end =
              [](Model& model, const Call& call) {
                return acquire_exactly(model, call, call.arguments[1], 0);
              }},
         moves_between_two},
        {{.name = "drop",
          .operands = {consumes(kStrong)},
          .weight = 12,
          .ends_variable = true,
          .must_synchronise = true},
         destroy_first,
         {.at_begin = release_first}},
        {{.name = "reset", .operands = {consumes(kStrong)}, .weight = 3},
         reset,
         {.at_begin = release_first}},
        {{.name = "read", .operands = {reads(kStrong)}, .yields = Yields::Object, .weight = 12},
         read},
        {{.name = "follow", .operands = {consumes(kStrong)}, .yields = Yields::Object, .weight = 4},
         follow,
         {.at_begin = release_first,
          .at_end = [](Model& model,
                       const Call& call) { return acquire_exactly(model, call, call.detail); }},
         has_handle_to_follow},
    });

}  // namespace
}  // namespace refrace
