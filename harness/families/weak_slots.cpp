// Shared cells that name an object without owning it, and read as empty once it is dead.
#include "families/slots.hpp"

namespace refrace {

void set_weak_slot(Model& model, std::uint32_t slot, ObjectId object) {
  model.add_weak(static_cast<ObjectId>(model.state.set(kCells(slot), object)), -1);
  model.add_weak(object, 1);
}

namespace {

constinit const Primitive<void(Destination, void*)> kLoadWeak("load_weak");
constinit const Primitive<void(void*, const void*)> kStoreWeak("store_weak");

constexpr Table kFoundInCell("object that a failing load_weak found");

std::int64_t load_weak(Action& action) {
  kLoadWeak(action.destination(), action.storage(1));
  return action.yield_strong();
}

std::int64_t store_weak(Action& action) {
  kStoreWeak(action.storage(0), action.storage(1));
  return 0;
}

std::int64_t clear(Action& action) {
  kStoreWeak(action.storage(0), nullptr);
  return 0;
}

Objection store_step(Model& model, const Call& call) {
  set_weak_slot(model, call.arguments[0], call.arguments[1]);
  return nullptr;
}

// Reading the cell and upgrading what it held may be two steps, as they are with
// std::atomic<std::weak_ptr>. The object then need only be dead by the end of the call.
Objection read_cell(Model& model, const Call& call) {
  const auto found = static_cast<ObjectId>(model.state.get(kCells(call.arguments[1])));
  if (call.object() != 0) return found == call.object() ? model.acquire(found) : kNeverInCell;
  if (found != 0 && model.traits().atomic_weak_load) return upgrade_to(model, call, found);
  model.state.set(kFoundInCell(call.id), found);
  return nullptr;
}

Objection fail_to_upgrade(Model& model, const Call& call) {
  const auto found = static_cast<ObjectId>(model.state.set(kFoundInCell(call.id), 0));
  return found != 0 ? upgrade_to(model, call, found) : nullptr;
}

const Family kWeakSlots(
    {{.name = kWeakSlot, .names = {"wslot"}, .adapter_type = "WeakSlot", .shared = true}},
    {
        {{.name = "load_weak",
          .operands = {result(kStrong), reads(kWeakSlot)},
          .yields = Yields::Object,
          .weight = 24},
         load_weak,
         {.atomic = read_cell, .at_end = fail_to_upgrade}},
        {{.name = "store_weak", .operands = {reads(kWeakSlot), reads(kStrong)}, .weight = 16},
         store_weak,
         {.atomic = store_step}},
        {{.name = "clear_weak", .operands = {reads(kWeakSlot)}, .weight = 6},
         clear,
         {.atomic = store_step}},
        {{.name = "destroy",
          .operands = {consumes(kWeakSlot)},
          .weight = 0,
          .ends_variable = true,
          .internal = true},
         destroy_first,
         {.at_begin = store_step}},
    });

}  // namespace
}  // namespace refrace
