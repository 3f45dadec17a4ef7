// Questions about an object's counts.
#include "families/common.hpp"

namespace refrace {
namespace {

constinit const Primitive<bool(void*)> kUnique("unique");
constinit const Primitive<bool(const void*)> kSoleStrong("sole_strong");
constinit const Primitive<long(const void*)> kUseCount("use_count");
constinit const Primitive<void(void*, std::uint64_t)> kWritePayload("write_payload");

constexpr Objection kFalselySole =
    "{call} was true, though something else named its object throughout";

// A true answer is a licence to write, so we do, for the race detector to judge.
std::int64_t unique(Action& action) {
  if (!kUnique(action.storage(0))) return 0;
  // A guard is no owner, and yet lets another thread read the payload, or become one.
  if (action.execution().uses_guards()) return 1;
  ObjectState& object = action.execution().ledger()[action.argument(0)];
  // The model judges no run with a stale load, and this needs no order: had the answer been true at
  // any moment, only this handle could have made another since.
  if (const Execution::Lock lock(action.execution()); object.held > 1) {
    action.fail(FindingKind::WrongResult, kFalselySole);
  }
  kWritePayload(Action::payload_of(action.storage(0)), ++object.value);
  return 1;
}

Objection sole_step(Model& model, const Call& call, bool counts_weak) {
  const ObjectId object = call.arguments[0];
  const bool no_weak = !counts_weak || model.weak_references(object) == 0;
  if (call.result != 0) {
    return no_weak && model.settle_owners(object, 1) ? nullptr : kFalselySole;
  }
  const bool sole = no_weak && model.owners(object) == 1 && !model.linked(object);
  return sole && model.at_rest(call) ? "{call} was false at rest, with no other reference"
                                     : nullptr;
}

Objection count_step(Model& model, const Call& call) {
  if (!model.at_rest(call)) return nullptr;
  const ObjectId object = call.arguments[0];
  const std::int64_t owners = model.owners(object);
  if (call.result < owners) return "{call} gave {result} at rest, fewer than its object has owners";
  if (call.result > owners && model.count_is_exact(object)) {
    return "{call} gave {result} at rest, more than its object has owners";
  }
  return nullptr;
}

const Family kQueries(
    {},
    {
        {{.name = "unique",
          .operands = {reads(kStrong)},
          .yields = Yields::Boolean,
          .needs = {"unique"},
          .weight = 14},
         unique,
         {.atomic = [](Model& model, const Call& call) { return sole_step(model, call, true); }},
         // A `Shared` may hand the object out at any moment, so no answer is a licence to write.
         [](Action& action) { return !action.execution().plan().has_calls; }},
        {{.name = "sole_strong",
          .operands = {reads(kStrong)},
          .yields = Yields::Boolean,
          .needs = {"sole_strong"}},
         [](Action& action) -> std::int64_t { return kSoleStrong(action.storage(0)) ? 1 : 0; },
         {.atomic = [](Model& model, const Call& call) { return sole_step(model, call, false); }}},
        {{.name = "use_count",
          .operands = {reads(kStrong)},
          .yields = Yields::Number,
          .needs = {"use_count"},
          .weight = 8},
         [](Action& action) -> std::int64_t { return kUseCount(action.storage(0)); },
         {.at_end = count_step}},
    });

}  // namespace
}  // namespace refrace
