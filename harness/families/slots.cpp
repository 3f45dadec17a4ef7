// Shared cells that own a reference.
#include "families/slots.hpp"

namespace refrace {

ObjectId swap_slot(Model& model, std::uint32_t slot, ObjectId object) {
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
  kLoad(action.destination(), action.storage(1));
  return action.yield_strong();
}

std::int64_t store(Action& action) {
  kStore(action.storage(0), action.storage(1), false);
  return 0;
}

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
  kStore(action.storage(0), action.storage(1), true);
  action.execution().destroy(action.variable(1));
  return 0;
}

std::int64_t clear(Action& action) {
  kStore(action.storage(0), nullptr, false);
  return 0;
}

std::int64_t exchange(Action& action) {
  kExchange(action.destination(), action.storage(1), action.storage(2));
  return action.yield_strong();
}

std::int64_t take(Action& action) {
  kExchange(action.destination(), action.storage(1), nullptr);
  return action.yield_strong();
}

Objection load_step(Model& model, const Call& call) {
  if (model.state.get(kCells(call.arguments[1])) != call.result) return kNeverInCell;
  return model.acquire(call.object());
}

// An operation with no value has 0, no object, for that argument.
Objection store_step(Model& model, const Call& call) {
  model.release(swap_slot(model, call.arguments[0], call.arguments[1]));
  return nullptr;
}

Objection give_step(Model& model, const Call& call) {
  model.release(call.arguments[1]);
  return store_step(model, call);
}

Objection exchange_step(Model& model, const Call& call) {
  // In `a = exchange slot a`, the model gave a's reference up as the call began.
  if (call.arguments[2] != 0 && model.dead(call.arguments[2])) return kNeverInCell;
  const ObjectId old = swap_slot(model, call.arguments[1], call.arguments[2]);
  return old == call.object() ? nullptr : kNeverInCell;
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
