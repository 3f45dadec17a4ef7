// What a destructor can do with `this`. Anywhere else, these operations do nothing.
#include "families/slots.hpp"

namespace refrace {
namespace {

constinit const Primitive<void(const void*)> kRetainThis("retain_this");
constinit const Primitive<void(Destination, const void*)> kWeakThis("weak_this");
constinit const Primitive<void(void*, const void*)> kStoreWeakThis("store_weak_this");

// Leaves the dying object in the call's detail.
bool in_destructor(Action& action) {
  Execution& execution = action.execution();
  const Program& program = execution.program();
  if (!program.is_script(action.call().block)) return false;
  const Execution::Lock lock(execution);
  action.call().detail = execution.ledger().dying_object_of(action.call().block - program.threads);
  return action.call().detail != 0;
}

ObjectId dying(const Call& call) { return static_cast<ObjectId>(call.detail); }

const void* this_payload(Action& action) {
  return action.execution().ledger()[dying(action.call())].payload;
}

std::int64_t retain_this(Action& action) {
  kRetainThis(this_payload(action));
  return 0;
}

std::int64_t weak_this(Action& action) {
  kWeakThis(action.destination(), this_payload(action));
  action.execution().fill(action.variable(0), dying(action.call()));
  return 0;
}

std::int64_t store_weak_this(Action& action) {
  kStoreWeakThis(action.storage(0), this_payload(action));
  return 0;
}

Objection weak_step(Model& model, const Call& call) {
  model.add_weak(dying(call), 1);
  return nullptr;
}

Objection store_step(Model& model, const Call& call) {
  set_weak_slot(model, call.arguments[0], dying(call));
  return nullptr;
}

const Family kDying({}, {
                            {{.name = "retain_this",
                              .operands = {},
                              .needs = {"retain_this"},
                              .weight = 6,
                              .needs_script = true},
                             retain_this,
                             {},
                             in_destructor},
                            {{.name = "weak_this",
                              .operands = {result(kWeak)},
                              .needs = {"weak_this"},
                              .weight = 8,
                              .needs_script = true},
                             weak_this,
                             {.at_end = weak_step},
                             in_destructor},
                            {{.name = "store_weak_this",
                              .operands = {reads(kWeakSlot)},
                              .needs = {"store_weak_this"},
                              .needs_script = true},
                             store_weak_this,
                             {.atomic = store_step},
                             in_destructor},
                        });

}  // namespace
}  // namespace refrace
