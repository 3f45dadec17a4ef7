// Shared cells that own a reference.
#include "families/slots.hpp"

#include "families/bad_alloc.hpp"

namespace refrace {

constexpr Table kHoldsAlias("holds an alias");

ObjectId slot_object(const Model& model, std::uint32_t slot) {
  return static_cast<ObjectId>(model.state.get(kCells(slot)));
}

bool slot_has_alias(const Model& model, std::uint32_t slot) {
  return model.state.get(kHoldsAlias(slot)) != 0;
}

Objection find_in_slot(const Model& model, const Call& call, std::uint32_t slot) {
  if (slot_object(model, slot) != call.object()) return kNeverInCell;
  if (slot_has_alias(model, slot) == call.gives_alias) return nullptr;
  return call.gives_alias ? "{call} gave an alias of {result}, though the slot held none"
                          : "{call} gave {result}, but not the alias that the slot held";
}

ObjectId swap_slot(Model& model, std::uint32_t slot, ObjectId object, bool alias) {
  if (alias != slot_has_alias(model, slot)) model.state.set(kHoldsAlias(slot), alias ? 1 : 0);
  const auto old = static_cast<ObjectId>(model.state.set(kCells(slot), object));
  model.release(object, -1);
  model.add_inexact(object, 1);
  model.add_inexact(old, -1);
  return old;
}

namespace {

constexpr std::uint32_t kMostStoresAtOnce = 1024;

constinit const Primitive<void(Destination, void*)> kLoad("load");
constinit const Primitive<void(void*, void*, bool)> kStore("store");
constinit const Primitive<void(Destination, void*, void*)> kExchange("exchange");

std::int64_t load(Action& action) {
  return yield_strong_or_throw(action, [&](Destination to) { kLoad(to, action.storage(1)); });
}

std::int64_t store_value(Action& action, void* value, bool give) {
  return throws(action, [&] { kStore(action.storage(0), value, give); }) ? kThrewBadAlloc : 0;
}

std::int64_t store(Action& action) { return store_value(action, action.storage(1), false); }

// A library that delays releases does them in batches, and only a full batch frees anything.
std::int64_t store_many(Action& action) {
  static const OpCode each = ops_named("store")[0];
  auto written = action.call().written;
  auto arguments = action.call().arguments;
  written[2] = arguments[2] = 0;
  for (std::uint32_t done = 0; done < action.argument(2); ++done) {
    action.nested(each, written, arguments, [&] { return store(action); });
  }
  return 0;
}

std::int64_t give(Action& action) {
  const std::int64_t result = store_value(action, action.storage(1), true);
  action.execution().destroy(action.variable(1));
  return result;
}

std::int64_t clear(Action& action) { return store_value(action, nullptr, false); }

std::int64_t exchange(Action& action) {
  return yield_strong_or_throw(
      action, [&](Destination to) { kExchange(to, action.storage(1), action.storage(2)); });
}

std::int64_t take(Action& action) {
  return yield_strong_or_throw(action,
                               [&](Destination to) { kExchange(to, action.storage(1), nullptr); });
}

Objection load_step(Model& model, const Call& call) {
  const Objection objection = find_in_slot(model, call, call.arguments[1]);
  return objection != nullptr ? objection : model.acquire(call.object());
}

// An operation with no value has 0, no object, for that argument.
Objection store_step(Model& model, const Call& call) {
  model.release(swap_slot(model, call.arguments[0], call.arguments[1], call.is_alias(1)));
  return nullptr;
}

Objection give_step(Model& model, const Call& call) {
  model.release(call.arguments[1]);
  return store_step(model, call);
}

Objection exchange_step(Model& model, const Call& call) {
  // In `a = exchange slot a`, the model gave a's reference up as the call began.
  if (call.arguments[2] != 0 && model.dead(call.arguments[2])) return kNeverInCell;
  const Objection objection = find_in_slot(model, call, call.arguments[1]);
  swap_slot(model, call.arguments[1], call.arguments[2], call.is_alias(2));
  return objection;
}

const Family kSlots(
    {{.name = kSlot, .names = {"slot"}, .adapter_type = "Slot", .shared = true}},
    {
        {{.name = "load",
          .operands = {result(kStrong), reads(kSlot)},
          .yields = Yields::Object,
          .weight = 24},
         load,
         {.atomic = load_step}},
        {{.name = "store", .operands = {reads(kSlot), reads(kStrong)}},
         store,
         {.atomic = store_step}},
        {{.name = "store_many",
          .operands = {reads(kSlot), reads(kStrong), count_up_to(kMostStoresAtOnce)},
          .needs = {"delays_releases"}},
         store_many},
        {{.name = "give", .operands = {reads(kSlot), consumes(kStrong)}, .weight = 8},
         give,
         {.atomic = give_step}},
        {{.name = "clear", .operands = {reads(kSlot)}, .weight = 8}, clear, {.atomic = store_step}},
        {{.name = "exchange",
          .operands = {result(kStrong), reads(kSlot), reads(kStrong)},
          .yields = Yields::Object,
          .needs = {"exchange"},
          .weight = 8},
         exchange,
         {.atomic = exchange_step}},
        {{.name = "take",
          .operands = {result(kStrong), reads(kSlot)},
          .yields = Yields::Object,
          .needs = {"exchange"},
          .weight = 5},
         take,
         {.atomic = exchange_step}},
        {{.name = "destroy",
          .operands = {consumes(kSlot)},
          .weight = 0,
          .ends_variable = true,
          .internal = true},
         destroy_first,
         {.at_begin = store_step}},
    });

}  // namespace
}  // namespace refrace
