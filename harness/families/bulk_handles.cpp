// Many handles to one object in one variable, to take a count across its thresholds and back.
#include "families/common.hpp"

namespace refrace {
namespace {

constexpr std::string_view kPile = "pile";
constexpr std::string_view kWeakPile = "weak pile";

constinit const Primitive<void(Destination, const void*)> kDowngrade("downgrade");
constinit const Primitive<void(Destination, const void*)> kUpgrade("upgrade");

const ErasedType& element_type(const VariableState& pile) {
  return *binding::type(kind_info(pile.kind).keeps_alive ? "Strong" : "Weak");
}

void* element(const VariableState& pile, const ErasedType& type, std::uint32_t index) {
  return static_cast<std::byte*>(pile.storage) + index * type.size;
}

// A pile is filled once, while it is empty.
bool make_room(Action& action) {
  VariableState& pile = action.variable(0);
  if (pile.full) return false;
  const ErasedType& type = element_type(pile);
  const Execution::Lock lock(action.execution());
  pile.storage =
      action.execution().arena().allocate(action.argument(2) * type.size, type.alignment);
  return pile.storage != nullptr;
}

template <class Add>
void fill_pile(Action& action, std::uint32_t first, Add add) {
  VariableState& pile = action.variable(0);
  const ErasedType& type = element_type(pile);
  for (std::uint32_t index = first; index < action.argument(2); ++index) {
    add(Destination{element(pile, type, index), false});
    action.progress();
  }
  action.execution().fill(pile, action.argument(1), action.argument(2));
}

std::int64_t clone_many(Action& action) {
  const ErasedType& type = *action.variable(1).type;
  fill_pile(action, 0, [&](Destination to) { type.copy(to, action.storage(1)); });
  return action.argument(1);
}

std::int64_t downgrade_many(Action& action) {
  fill_pile(action, 0, [&](Destination to) { kDowngrade(to, action.storage(1)); });
  return 0;
}

std::int64_t upgrade_many(Action& action) {
  const auto upgrade = [&](Destination to) {
    kUpgrade(to, action.storage(1));
    return action.execution().identify(Action::payload_of(to.storage), action.call());
  };
  const ObjectId object = upgrade({action.storage(0), false});
  if (object == 0) {
    element_type(action.variable(0)).destroy(action.storage(0));
    return 0;
  }
  fill_pile(action, 1, [&](Destination to) {
    if (upgrade(to) == object) return;
    action.fail(FindingKind::WrongResult, "an upgrade in {call} failed while it owned {object}",
                object);
  });
  return object;
}

// Returns nothing; the model reads how many went from the call's detail.
std::int64_t drop_down_to(Action& action, std::uint32_t copies, std::uint32_t left) {
  VariableState& pile = action.variable(0);
  const ErasedType& type = element_type(pile);
  action.call().detail = copies - left;
  while (copies > left) {
    action.execution().fill(pile, action.argument(0), --copies);
    type.destroy(element(pile, type, copies));
    action.progress();
  }
  return 0;
}

std::int64_t drop_many(Action& action) {
  const std::uint32_t copies = action.variable(0).copies;
  return drop_down_to(action, copies, copies - std::min(copies, action.argument(1)));
}

// The harness empties a Consumed handle before `perform`, so the size is noted here.
bool note_size(Action& action) {
  action.call().detail = action.variable(0).copies;
  return true;
}

std::int64_t drop_all(Action& action) { return drop_down_to(action, action.call().detail, 0); }

Objection release_strong(Model& model, const Call& call) {
  model.release(call.arguments[0], call.detail);
  return nullptr;
}

Objection release_weak(Model& model, const Call& call) {
  model.add_weak(call.arguments[0], -call.detail);
  return nullptr;
}

const Family kPiles(
    {{.name = kPile, .names = {"pile"}, .adapter_type = {}, .keeps_alive = true},
     {.name = kWeakPile, .names = {"wpile"}, .adapter_type = {}}},
    {
        {{.name = "clone_many",
          .operands = {result(kPile), reads(kStrong), count_up_to(kMaxRepeats)},
          .yields = Yields::Object,
          .weight = 4},
         clone_many,
         {.at_end =
              [](Model& model, const Call& call) {
                return model.acquire(call.object(), call.arguments[2]);
              }},
         make_room},
        {{.name = "upgrade_many",
          .operands = {result(kPile), reads(kWeak), count_up_to(kMaxRepeats)},
          .yields = Yields::Object,
          .weight = 2},
         upgrade_many,
         {.at_end =
              [](Model& model, const Call& call) {
                return upgrade_to(model, call, call.arguments[1], call.arguments[2]);
              }},
         make_room},
        {{.name = "downgrade_many",
          .operands = {result(kWeakPile), reads(kStrong), count_up_to(kMaxRepeats)},
          .needs = {"Weak"},
          .weight = 2},
         downgrade_many,
         {.at_end = [](Model& model, const Call& call) -> Objection {
           model.add_weak(call.arguments[1], call.arguments[2]);
           return nullptr;
         }},
         make_room},
        {{.name = "drop_many", .operands = {reads(kPile), count_up_to(kMaxRepeats)}, .weight = 3},
         drop_many,
         {.at_begin = release_strong}},
        {{.name = "drop_many",
          .operands = {reads(kWeakPile), count_up_to(kMaxRepeats)},
          .needs = {"Weak"},
          .weight = 1},
         drop_many,
         {.at_begin = release_weak}},
        {{.name = "drop", .operands = {consumes(kPile)}, .weight = 1, .ends_variable = true},
         drop_all,
         {.at_begin = release_strong},
         note_size},
        {{.name = "drop",
          .operands = {consumes(kWeakPile)},
          .needs = {"Weak"},
          .weight = 1,
          .ends_variable = true},
         drop_all,
         {.at_begin = release_weak},
         note_size},
    });

}  // namespace
}  // namespace refrace
