// Pieces of rows that several families use.
#pragma once

#include "exec/action.hpp"
#include "exec/family.hpp"

namespace refrace {

// Runs the destructor of the first operand: a handle or a cell.
inline std::int64_t destroy_first(Action& action) {
  action.execution().destroy(action.variable(0));
  return 0;
}

inline bool moves_onto_itself(const Call& call) { return call.written[0] == call.written[1]; }

// Reads a payload that must be this object's, or null for none, and returns the object.
ObjectId read_payload(Action& action, const void* payload, ObjectId object);

inline Objection release_first(Model& model, const Call& call) {
  model.release(call.arguments[0]);
  return nullptr;
}

inline Objection acquire_result(Model& model, const Call& call) {
  return model.acquire(call.object());
}

// For an operation that must give a reference to this object.
inline Objection acquire_exactly(Model& model, const Call& call, ObjectId object,
                                 std::int64_t count = 1) {
  if (call.object() != object) return "{call} gave {result}, not the object that it was given";
  return model.acquire(object, count);
}

// For an upgrade of a weak reference to this object.
inline Objection upgrade_to(Model& model, const Call& call, ObjectId object,
                            std::int64_t count = 1) {
  if (call.object() != 0) return acquire_exactly(model, call, object, count);
  return model.kill(object) ? nullptr : "{call} failed, though its object had an owner throughout";
}

}  // namespace refrace
