// Hazard pointers, epochs and read-side sections. A guard keeps its object's destructor from
// starting, and need not be an owner. exec/held_guards.cpp has what may run under one.
#include "families/bad_alloc.hpp"
#include "families/slots.hpp"

namespace refrace {
namespace {

constexpr std::string_view kGuard = "guard";

constinit const Primitive<void(void*, void*)> kProtect("protect");
constinit const Primitive<const void*(const void*)> kGuarded("guarded");
constinit const Primitive<void(Destination, const void*)> kPromote("promote");
constinit const Primitive<std::size_t()> kMaxGuards("max_guards");

void count_guard(Execution& execution, ObjectId object, int delta) {
  if (object == 0) return;
  const Execution::Lock lock(execution);
  execution.ledger()[object].guards += delta;
}

bool has_room(Action& action) {
  return !action.variable(0).full && action.execution().held_guards().stack.size() < kMaxGuards();
}

std::int64_t protect(Action& action) {
  Execution& execution = action.execution();
  const Call& call = action.call();
  execution.held_guards().stack.push_back({call.written[0], call.block});
  if (throws_before_result(action,
                           [&](Destination to) { kProtect(to.storage, action.storage(1)); })) {
    execution.forget_newest_guard();
    return kThrewBadAlloc;
  }
  const ObjectId object = execution.identify(kGuarded(action.storage(0)), call);
  count_guard(execution, object, 1);
  execution.fill(action.variable(0), object);
  // The guard of an empty slot must be ended like any other.
  action.variable(0).full = true;
  return object;
}

std::int64_t guarded(Action& action) {
  return read_payload(action, kGuarded(action.storage(0)), action.argument(0));
}

// An assignment to a full handle drops its old object, which is a write.
bool may_promote(Action& action) {
  return action.argument(1) != 0 &&
         (!action.variable(0).full || action.execution().writes_under_guard());
}

std::int64_t promote(Action& action) {
  kPromote(action.destination(), action.storage(1));
  return action.yield_strong();
}

bool is_newest(Action& action) {
  const HeldGuards& guards = action.execution().held_guards();
  return !guards.stack.empty() && guards.stack.back().variable == action.call().written[0] &&
         guards.stack.back().block == action.call().block;
}

std::int64_t unprotect(Action& action) {
  count_guard(action.execution(), action.argument(0), -1);
  destroy_first(action);
  action.execution().forget_newest_guard();
  return 0;
}

// A guard shows only the payload, and so not whether the slot held an alias.
Objection protect_step(Model& model, const Call& call) {
  if (slot_object(model, call.arguments[1]) != call.object()) return kNeverInCell;
  model.add_guards(1);
  return nullptr;
}

Objection unprotect_step(Model& model, const Call&) {
  model.add_guards(-1);
  return nullptr;
}

const Family kGuards(
    {{.name = kGuard, .names = {"guard"}, .adapter_type = "Guard", .lent_by = kSlot}},
    {
        {{.name = "protect",
          .operands = {result(kGuard), reads(kSlot)},
          .yields = Yields::Object,
          .weight = 20,
          .fits_under_guard = true},
         protect,
         {.atomic = protect_step},
         has_room},
        {{.name = "guarded",
          .operands = {reads(kGuard)},
          .yields = Yields::Object,
          .weight = 24,
          .fits_under_guard = true},
         guarded},
        {{.name = "promote",
          .operands = {result(kStrong), reads(kGuard)},
          .yields = Yields::Object,
          .needs = {"promote"},
          .weight = 16,
          .fits_under_guard = true},
         promote,
         {.at_end = [](Model& model,
                       const Call& call) { return upgrade_to(model, call, call.arguments[1]); }},
         may_promote},
        {{.name = "unprotect",
          .operands = {consumes(kGuard)},
          .weight = 4,
          .ends_variable = true,
          .fits_under_guard = true},
         unprotect,
         {.at_begin = unprotect_step},
         is_newest},
    });

}  // namespace
}  // namespace refrace
