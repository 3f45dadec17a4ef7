// Strong handles: what every target has.
#include "families/bad_alloc.hpp"
#include "families/common.hpp"

namespace refrace {
namespace {

constinit const Primitive<void(Destination, std::uint64_t)> kMake("make");
constinit const Primitive<std::uint64_t(const void*)> kReadPayload("read_payload");

// Only the set-up attaches scripts, and no other thread runs meanwhile.
bool make_throws(Action& action, std::uint64_t token) {
  const auto call = [&](Destination to) { kMake(to, token); };
  if (action.call().block != kSetup) return throws_before_result(action, call);
  Ledger& ledger = action.execution().ledger();
  std::uint32_t& script = ledger[static_cast<ObjectId>(token - ledger.token_of(0))].script;
  // An object gets its script once it is whole.
  const std::uint32_t held_back = std::exchange(script, 0);
  if (throws_before_result(action, call)) return true;
  script = held_back;
  return false;
}

std::int64_t make(Action& action) {
  const std::uint64_t token = action.new_token();
  if (make_throws(action, token)) return kThrewBadAlloc;
  const ObjectId object = action.yield_strong();
  if (object == 0 || action.execution().ledger().token_of(object) != token) {
    action.fail(FindingKind::WrongResult, "{call} did not give the object that it was to make");
  }
  return object;
}

ObjectId yield_same_value(Action& action) {
  const ObjectId object = action.yield_strong();
  if (object == action.argument(1) && action.call().gives_alias != action.call().is_alias(1)) {
    action.fail(FindingKind::WrongResult,
                "{call} gave a handle that points elsewhere than its source");
  }
  return object;
}

std::int64_t clone(Action& action) {
  const auto copy = [&](Destination to) { action.variable(0).type->copy(to, action.storage(1)); };
  return throws_before_result(action, copy) ? kThrewBadAlloc : yield_same_value(action);
}

// A handle that this empties is a moved-from one, of which nothing more is assumed.
ObjectId end_self_move(Action& action) {
  if (const ObjectId object = yield_same_value(action); object != 0) return object;
  if (binding::trait("keeps_on_self_move")) {
    action.fail(FindingKind::WrongResult,
                "{call} emptied the handle, though the adapter has keeps_on_self_move");
  }
  action.execution().destroy(action.variable(0));
  return 0;
}

std::int64_t move(Action& action) {
  action.variable(0).type->move(action.destination(), action.storage(1));
  if (moves_onto_itself(action.call())) return end_self_move(action);
  action.execution().destroy(action.variable(1));
  return yield_same_value(action);
}

Objection move_step(Model& model, const Call& call) {
  if (!moves_onto_itself(call)) return acquire_exactly(model, call, call.arguments[1], 0);
  // Its reference was given up as that of the Result.
  return call.object() == 0 ? nullptr : acquire_exactly(model, call, call.arguments[1]);
}

std::int64_t reset(Action& action) {
  action.variable(0).type->reset(action.storage(0));
  if (Action::payload_of(action.storage(0)) != nullptr) {
    action.fail(FindingKind::WrongResult, "{call} assigned an empty handle, and left a full one");
  }
  return 0;
}

std::int64_t read(Action& action) {
  return read_payload(action, Action::payload_of(action.storage(0)), action.argument(0));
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
         {.at_end = move_step}},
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
        {{.name = "follow",
          .operands = {consumes(kStrong)},
          .yields = Yields::Object,
          .weight = 4,
          .needs_script = true},
         follow,
         {.at_begin = release_first,
          .at_end = [](Model& model,
                       const Call& call) { return acquire_exactly(model, call, call.detail); }},
         has_handle_to_follow},
    });

}  // namespace

ObjectId read_payload(Action& action, const void* payload, ObjectId object) {
  Execution& execution = action.execution();
  if (execution.identify(payload, action.call()) != object) {
    action.fail(FindingKind::WrongResult, "in {call}, the handle no longer names {object}", object);
  }
  if (object != 0 && kReadPayload(payload) != execution.ledger()[object].value) {
    action.fail(FindingKind::WrongResult, "{call} found the payload of {object} overwritten",
                object);
  }
  return object;
}

}  // namespace refrace
