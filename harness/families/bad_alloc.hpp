// For the rows in which an allocation may fail. The checker knows what such a call means.
#pragma once

#include "exec/action.hpp"
#include "exec/failing_allocation.hpp"

namespace refrace {

// Whether `body`, a call of the target, ended with bad_alloc.
template <class Body>
bool throws(Action& action, Body body) {
  const FailingAllocation failing(action.execution(), action.call());
  body();
  return failing.threw();
}

// The same for one that is to put a handle into the Result, which a throw must leave as it was.
template <class Body>
bool throws_before_result(Action& action, Body body) {
  const Destination to = action.destination();
  if (!throws(action, [&] { body(to); })) return false;
  VariableState& result = action.variable(0);
  if (!to.constructed) {
    result.constructed = false;
    Arena::retire(result.storage, result.type->size);
  } else if (result.kind != strong_kind()) {
    action.execution().fill(result, action.argument(0));
  } else if (action.yield_strong() != action.argument(0) ||
             result.alias != action.call().is_alias(0)) {
    action.fail(FindingKind::WrongResult,
                "{call} threw bad_alloc, and changed the handle that it was to assign to");
  }
  action.call().detail = action.argument(0);
  return true;
}

// The result of a row that does no more than that with a Strong.
template <class Body>
std::int64_t yield_strong_or_throw(Action& action, Body body) {
  return throws_before_result(action, body) ? kThrewBadAlloc : action.yield_strong();
}

}  // namespace refrace
