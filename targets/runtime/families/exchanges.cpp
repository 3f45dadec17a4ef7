// Compare-and-exchange on a slot, of objects or of Arcs. The result is what the slot held.
#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

constinit const Capability<calls::Exchanges> kCalls("exchange_if");

// Operand 2 is the desired value. Operand 3, where there is one, is the expected.
template <bool ExpectsEmpty>
std::int64_t compare_exchange(Action& action) {
  const bool swapped =
      kCalls->compare_exchange(action.destination(), action.storage(1),
                               ExpectsEmpty ? nullptr : action.storage(3), action.storage(2));
  action.call().detail = swapped ? 1 : 0;
  return action.yield_strong();
}

Objection step(Model& model, const Call& call) {
  const auto [old_result, slot, desired, expected] = call.arguments;
  if (model.state.get(kCells(slot)) != call.result || model.dead(desired)) return kNeverInCell;
  const bool swapped = call.detail != 0;
  if (swapped != (call.object() == expected))
    return "{call} found {result}, and drew the wrong conclusion";
  const Objection objection = model.acquire(call.object());
  if (swapped) model.release(swap_slot(model, slot, desired));
  return objection;
}

const Family kFamily({}, {
                             {{.name = "exchange_if",
                               .operands = {result(kStrong), reads(kSlot), reads(kStrong),
                                            reads(kStrong)},
                               .yields = Yields::Object,
                               .needs = kCalls.needed()},
                              compare_exchange<false>,
                              {.atomic = step}},
                             {{.name = "exchange_if_empty",
                               .operands = {result(kStrong), reads(kSlot), reads(kStrong)},
                               .yields = Yields::Object,
                               .needs = kCalls.needed(),
                               .weight = 6},
                              compare_exchange<true>,
                              {.atomic = step}},
                         });

}  // namespace
}  // namespace refrace::runtime
