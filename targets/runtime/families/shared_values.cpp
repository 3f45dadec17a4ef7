// What Arc and Rc have beyond the general operations, of which `unique` is their get_mut.
#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

constinit const Capability<calls::SharedValues> kCalls("shared_values");

std::int64_t make_cyclic(Action& action) {
  if (!kCalls->make_cyclic(action.destination(), action.new_token())) {
    action.fail(FindingKind::WrongResult, "in {call}, the weak handle was live before the value");
  }
  return action.yield_strong();
}

// The value keeps a weak handle to itself.
Objection make_cyclic_step(Model& model, const Call& call) {
  model.add_weak_link(call.object(), call.object(), 1);
  return model.acquire(call.object());
}

// make_mut hides its block from weak handles for a moment even when it keeps it. So the program
// uses its licence to write: it replaces the payload, and the handle always names a new object.
std::int64_t make_mut(Action& action) {
  const calls::Mutation mutation = kCalls->make_mut(action.storage(0), action.new_token());
  action.call().detail = action.yield_strong();
  return mutation;
}

Objection begin_make_mut(Model& model, const Call& call) {
  const ObjectId object = call.arguments[0];
  model.release(object);
  if (!model.at_rest(call)) return nullptr;
  const calls::Mutation due = model.owners(object) > 0            ? calls::kCopied
                              : model.weak_references(object) > 0 ? calls::kMoved
                                                                  : calls::kInPlace;
  return require(call.result == due, kNotAsSpecified);
}

Objection end_make_mut(Model& model, const Call& call) {
  if (call.result == calls::kInPlace && model.weak_references(call.arguments[0]) != 0) {
    return "{call} kept a block that a weak handle still names";
  }
  return model.acquire(call.detail);
}

std::int64_t try_unwrap(Action& action) {
  const bool unwrapped = kCalls->try_unwrap(action.storage(0));
  if (action.yield_strong() != (unwrapped ? 0 : action.argument(0))) {
    action.fail(FindingKind::WrongResult, "{call} must empty its handle just when it succeeds");
  }
  return unwrapped ? 1 : 0;
}

Objection begin_try_unwrap(Model& model, const Call& call) {
  if (call.result != 0) return release_first(model, call);
  return require(!model.at_rest(call) || model.owners(call.arguments[0]) > 1,
                 "{call} failed at rest, with no other owner");
}

std::int64_t into_inner(Action& action) {
  bool destroyed = false;
  const bool last = kCalls->into_inner(action.storage(0), destroyed);
  if (destroyed && !last) {
    action.fail(FindingKind::WrongResult, "{call} was the last owner, and got nothing");
  }
  action.execution().destroy(action.variable(0));
  return last ? 1 : 0;
}

Objection value_was_taken(Model& model, const Call& call) {
  return require(call.result == 0 || model.destroyed(call.arguments[0]),
                 "{call} took a value that its block still has");
}

std::int64_t through_raw(Action& action) {
  const bool gave_value = kCalls->through_raw(action.storage(0));
  action.call().detail = action.argument(0);
  return gave_value
             ? action.execution().identify(Action::payload_of(action.storage(0)), action.call())
             : 0;
}

// The handle's later uses show whether it came back whole.
std::int64_t weak_through_raw(Action& action) {
  kCalls->weak_through_raw(action.storage(0));
  return 0;
}

Objection ptr_eq_step(Model& /*model*/, const Call& call) {
  return require((call.arguments[0] == call.arguments[1]) == (call.result != 0), kNotAsSpecified);
}

// In a race a count need only be one that a program could reach, which no sentinel is.
Objection count_is(Model& model, const Call& call, std::int64_t at_rest) {
  constexpr auto kMostHandles = static_cast<std::int64_t>(kMaxRepeats * kMaxVariables);
  return require(model.at_rest(call) ? call.result == at_rest
                                     : call.result >= 0 && call.result <= kMostHandles,
                 kNotAsSpecified);
}

Objection weak_count_step(Model& model, const Call& call) {
  const ObjectId object = call.arguments[0];
  return count_is(model, call, model.owners(object) > 0 ? model.weak_references(object) : 0);
}

Objection strong_count_step(Model& model, const Call& call) {
  return count_is(model, call, model.owners(call.arguments[0]));
}

template <std::size_t (*calls::SharedValues::*Count)(const void*)>
Row count_row(std::string_view name, std::string_view kind, Step step) {
  return {{.name = name,
           .operands = {reads(kind)},
           .yields = Yields::Number,
           .needs = kCalls.needed(),
           .weight = 4},
          [](Action& action) {
            return static_cast<std::int64_t>((kCalls.operator->()->*Count)(action.storage(0)));
          },
          {.at_end = step}};
}

template <bool (*calls::SharedValues::*Equal)(const void*, const void*)>
Row ptr_eq_row(std::string_view kind) {
  return {{.name = "ptr_eq",
           .operands = {reads(kind), reads(kind)},
           .yields = Yields::Boolean,
           .needs = kCalls.needed(),
           .weight = 1},
          [](Action& action) -> std::int64_t {
            return (kCalls.operator->()->*Equal)(action.storage(0), action.storage(1)) ? 1 : 0;
          },
          {.at_end = ptr_eq_step}};
}

const Family kFamily(
    {},
    {
        {{.name = "make_cyclic",
          .operands = {result(kStrong), optional_script()},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 1,
          .creates_object = true},
         make_cyclic,
         {.at_end = make_cyclic_step}},
        {{.name = "make_mut",
          .operands = {consumes(kStrong)},
          .needs = kCalls.needed(),
          .weight = 12,
          .result_words = {"in-place", "moved", "copied"}},
         make_mut,
         {.at_begin = begin_make_mut, .at_end = end_make_mut},
         has_room},
        {{.name = "try_unwrap",
          .operands = {consumes(kStrong)},
          .yields = Yields::Boolean,
          .needs = kCalls.needed()},
         try_unwrap,
         {.at_begin = begin_try_unwrap, .at_end = value_was_taken}},
        {{.name = "into_inner",
          .operands = {consumes(kStrong)},
          .yields = Yields::Boolean,
          .needs = kCalls.needed()},
         into_inner,
         {.at_begin = release_first, .at_end = value_was_taken}},
        {{.name = "through_raw",
          .operands = {reads(kStrong)},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 2},
         through_raw,
         {.at_end = gives_detail}},
        {{.name = "through_raw", .operands = {reads(kWeak)}, .needs = kCalls.needed(), .weight = 2},
         weak_through_raw},
        ptr_eq_row<&calls::SharedValues::ptr_eq>(kStrong),
        ptr_eq_row<&calls::SharedValues::weak_ptr_eq>(kWeak),
        count_row<&calls::SharedValues::weak_count>("weak_count", kStrong, weak_count_step),
        count_row<&calls::SharedValues::weak_count_of_weak>("weak_count", kWeak, weak_count_step),
        count_row<&calls::SharedValues::strong_count_of_weak>("strong_count", kWeak,
                                                              strong_count_step),
    });

}  // namespace
}  // namespace refrace::runtime
