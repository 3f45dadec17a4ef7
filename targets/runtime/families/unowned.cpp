// Unowned references, and the states that they and weak references let a program see.
#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

using calls::Life;

constinit const Capability<calls::Unowned> kCalls("unowned");
// To the general model it is a weak reference: it keeps nothing alive, and prevents uniqueness.
constexpr std::string_view kUnowned = "unowned handle";
constexpr Table kUnownedReferences("unowned references");

std::int64_t unown(Action& action) {
  kCalls->unown(action.destination(), action.storage(1));
  action.execution().fill(action.variable(0), action.argument(1));
  return 0;
}

std::int64_t clone(Action& action) {
  action.variable(0).type->copy(action.destination(), action.storage(1));
  action.execution().fill(action.variable(0), action.argument(1));
  return 0;
}

std::int64_t reset(Action& action) {
  action.variable(0).type->reset(action.storage(0));
  return 0;
}

std::int64_t load(Action& action) {
  Ref owned = nullptr;
  const calls::Outcome outcome = kCalls->load(owned, action.storage(1));
  const ObjectId object = yield(action, owned);
  return outcome != calls::kOk ? outcome : std::int64_t{object};
}

constexpr std::int64_t as_result(Life life) { return ~static_cast<std::int64_t>(life); }

// Only a DESTROYED object is sure to refuse: a DYING one has a temporary count.
std::int64_t count_destroyed(Action& action) {
  if (kCalls->life(action.storage(0)) != Life::Destroyed) return 0;
  const bool retains = action.argument(1) == 0;
  action.call().detail = retains ? calls::kEscapedReference : calls::kOverRelease;
  return (retains ? kCalls->retain_target : kCalls->release_target)(action.storage(0));
}

Objection forget_result(Model& model, const Call& call) {
  model.state.add(kUnownedReferences(call.arguments[0]), -1);
  return nullptr;
}

Objection add_reference(Model& model, const Call& call) {
  model.add_weak(call.arguments[1], 1);
  model.state.add(kUnownedReferences(call.arguments[1]), 1);
  return nullptr;
}

Objection remove_reference(Model& model, const Call& call) {
  model.add_weak(call.arguments[0], -1);
  return forget_result(model, call);
}

Objection load_step(Model& model, const Call& call) {
  if (call.result > 0) return acquire_exactly(model, call, call.arguments[1]);
  if (call.result != calls::kUnownedAfterDeath) return kNotAsSpecified;
  return require(model.kill(call.arguments[1]),
                 "{call} was fatal, though its object had an owner throughout");
}

Objection state_step(Model& model, const Call& call) {
  const ObjectId object = call.arguments[0];
  const bool kept = model.state.get(kUnownedReferences(object)) > 0;
  const bool at_rest = model.at_rest(call);
  switch (static_cast<Life>(~call.result)) {
    case Life::Live:
      return require(!model.dead(object), kNotAsSpecified);
    case Life::Dying:
      return require(!at_rest && model.kill(object), kNotAsSpecified);
    case Life::Destroyed:
      return require(model.destroyed(object) && (kept || !at_rest), kNotAsSpecified);
    case Life::Freed:
      break;
  }
  return require(model.destroyed(object) && !kept, kNotAsSpecified);
}

Row state_row(std::string_view kind, std::int64_t (*perform)(Action&)) {
  return {{.name = "state",
           .operands = {reads(kind)},
           .needs = kCalls.needed(),
           .weight = 5,
           .result_words = {"live", "dying", "destroyed", "freed"}},
          perform,
          {.atomic = state_step}};
}

const Family kFamily(
    {{.name = kUnowned, .names = {"u", "v"}, .adapter_type = "Unowned", .hold = Hold::Weak}},
    {
        {{.name = "unown",
          .operands = {result(kUnowned), reads(kStrong)},
          .needs = kCalls.needed()},
         unown,
         {.at_begin = forget_result, .at_end = add_reference}},
        {{.name = "clone", .operands = {result(kUnowned), reads(kUnowned)}, .weight = 5},
         clone,
         {.at_begin = forget_result, .at_end = add_reference}},
        {{.name = "drop", .operands = {consumes(kUnowned)}, .ends_variable = true},
         destroy_first,
         {.at_begin = remove_reference}},
        {{.name = "reset", .operands = {consumes(kUnowned)}, .weight = 2},
         reset,
         {.at_begin = remove_reference}},
        {{.name = "unowned_load",
          .operands = {result(kStrong), reads(kUnowned)},
          .yields = Yields::Object,
          .weight = 4,
          .result_words = failures()},
         load,
         {.at_end = load_step}},
        {{.name = "try_retain",
          .operands = {result(kStrong), reads(kUnowned)},
          .yields = Yields::Object,
          .weight = 6},
         [](Action& action) -> std::int64_t {
           return yield(action, kCalls->try_retain(action.storage(1)));
         },
         {.at_end = [](Model& model,
                       const Call& call) { return upgrade_to(model, call, call.arguments[1]); }}},
        state_row(kUnowned,
                  [](Action& action) { return as_result(kCalls->life(action.storage(0))); }),
        state_row(kWeak,
                  [](Action& action) {
                    return as_result(kCalls->life_of_weak(action.storage(0)));
                  }),
        {{.name = "count_destroyed",
          .operands = {reads(kUnowned), one_of({"retain", "release"})},
          .weight = 3,
          .result_words = failures()},
         count_destroyed,
         {.at_end = gives_detail}},
    });

}  // namespace
}  // namespace refrace::runtime
