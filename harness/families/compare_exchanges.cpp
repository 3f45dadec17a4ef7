// Compare-and-exchange on a slot: `c = compare_exchange slot a b`. The expected value moves from a
// to c, which the target gets by reference, and b is given up as the desired one. Either may so be
// its object's last owner, and either may be empty.
#include "families/bad_alloc.hpp"
#include "families/slots.hpp"

namespace refrace {
namespace {

using Attempt = Primitive<bool(void* slot, void* expected, void* desired, bool give)>;
constinit const Attempt kStrongAttempt("compare_exchange");
constinit const Attempt kWeakAttempt("compare_exchange_weak");

enum Position : std::uint8_t { kFound, kCell, kExpected, kDesired };
// The other results are what it found in the slot.
constexpr std::int64_t kStored = -1;

bool expects_in_place(const Call& call) { return call.written[kFound] == call.written[kExpected]; }

bool left_expected_alone(const Call& call, ObjectId found) {
  return found == call.arguments[kExpected] && call.gives_alias == call.is_alias(kExpected);
}

bool desires_another_handle(Action& action) {
  const auto& written = action.call().written;
  return written[kDesired] != written[kFound] && written[kDesired] != written[kExpected];
}

void move_expected_to_result(Action& action) {
  const ErasedType& type = *action.variable(kFound).type;
  const Destination to = action.destination();
  if (action.argument(kExpected) == 0) {
    (to.constructed ? type.reset : type.construct)(to.storage);
  } else if (!expects_in_place(action.call())) {
    type.move(to, action.storage(kExpected));
    action.execution().destroy(action.variable(kExpected));
  }
}

std::int64_t attempt_once(Action& action, const Attempt& attempt, bool give) {
  Call& call = action.call();
  void* const desired = action.argument(kDesired) != 0 ? action.storage(kDesired) : nullptr;
  bool stored = false;
  const bool threw = throws(action, [&] {
    stored = attempt(action.storage(kCell), action.storage(kFound), desired, give);
  });
  const ObjectId found = action.yield_strong();
  if (!stored && !threw) return found;
  if (!left_expected_alone(call, found)) {
    action.fail(FindingKind::WrongResult,
                threw ? "{call} threw bad_alloc, and changed `expected`"
                      : "{call} stored, and changed `expected` all the same");
  }
  call.detail = found;
  return threw ? kThrewBadAlloc : kStored;
}

bool failed_spuriously(const Call& call, std::int64_t result) {
  return result >= 0 && left_expected_alone(call, static_cast<ObjectId>(result));
}

template <class Attempts>
std::int64_t exchange_by(Action& action, Attempts attempts) {
  move_expected_to_result(action);
  const std::int64_t result = attempts();
  if (action.argument(kDesired) != 0) action.execution().destroy(action.variable(kDesired));
  return result;
}

// This needs no order of the calls, so it is judged in a run with stale loads too.
std::int64_t strong(Action& action) {
  const std::int64_t result =
      exchange_by(action, [&] { return attempt_once(action, kStrongAttempt, true); });
  if (failed_spuriously(action.call(), result)) {
    action.fail(FindingKind::WrongResult,
                "{call} failed and left `expected` as it was, which only the weak form may");
  }
  return result;
}

std::int64_t weak(Action& action) {
  return exchange_by(action, [&] { return attempt_once(action, kWeakAttempt, true); });
}

// Any one failure that leaves `expected` alone may be spurious. One that never updates it is not,
// and makes this a livelock, as it would its callers.
std::int64_t loop(Action& action) {
  return exchange_by(action, [&] {
    for (;;) {
      const std::int64_t result = attempt_once(action, kWeakAttempt, false);
      if (!failed_spuriously(action.call(), result)) return result;
      action.execution().fill(action.variable(kFound), 0);
      action.execution().runner().step();
    }
  });
}

Objection give_up_both(Model& model, const Call& call) {
  if (!expects_in_place(call)) model.release(call.arguments[kExpected]);
  model.release(call.arguments[kDesired]);
  return nullptr;
}

Objection store_step(Model& model, const Call& call) {
  constexpr Objection kNeverEqual = "{call} stored, which no order of the operations explains";
  const auto [found, slot, expected, desired] = call.arguments;
  if (slot_object(model, slot) != expected || (desired != 0 && model.dead(desired))) {
    return kNeverEqual;
  }
  if (slot_has_alias(model, slot) != call.is_alias(kExpected)) {
    return "{call} stored, though an alias is not equivalent to its source";
  }
  // The slot's reference to the old value stands in for that of `expected`.
  swap_slot(model, slot, desired, call.is_alias(kDesired));
  return nullptr;
}

Objection step(Model& model, const Call& call) {
  if (call.result == kStored) return store_step(model, call);
  if (failed_spuriously(call, call.result)) return model.acquire(call.object());
  const Objection objection = find_in_slot(model, call, call.arguments[kCell]);
  return objection != nullptr ? objection : model.acquire(call.object());
}

Row row(std::string_view name, std::string_view member, std::uint32_t weight,
        std::int64_t (*perform)(Action&)) {
  Operand desired = consumes(kStrong);
  desired.may_be_empty = true;
  Operand expected = desired;
  expected.is_compared = true;
  return {{.name = name,
           .operands = {result(kStrong), reads(kSlot), expected, desired},
           .yields = Yields::Object,
           .needs = {member},
           .weight = weight,
           .result_words = {"stored"}},
          perform,
          {.at_begin = give_up_both, .atomic = step},
          desires_another_handle};
}

const Family kCompareExchanges({},
                               {row("compare_exchange", "compare_exchange", 20, strong),
                                row("compare_exchange_weak", "compare_exchange_weak", 12, weak),
                                row("compare_exchange_loop", "compare_exchange_weak", 6, loop)});

}  // namespace
}  // namespace refrace
