// What compiled Objective-C calls for: atomic properties, @synchronized, `dealloc`, blocks, and
// classes that count their owners themselves.
//
// The guests never get into a handle, whose counting would pass an override by. An overriding guest
// dies by its own count alone, so any call that goes round its methods kills it early or leaks it.
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

using calls::Guest;
using calls::Setter;

constinit const Capability<calls::Holders> kCalls("holders");
constexpr std::string_view kHolder = "holder";

constexpr Table kGuestIn("guest of a holder, by whether it is the association");
constexpr Table kGuarded("number that a holder's monitor guards");
constexpr Table kPair("numbers in a holder's pair");

// Leaves the guest as the detail.
std::int64_t put(Action& action) {
  const auto guest = static_cast<Guest>(action.argument(2));
  const NewObject made = guest != Guest::None ? new_object(action) : NewObject{};
  action.call().detail = made.id;
  kCalls->put(action.storage(0), static_cast<Setter>(action.argument(1)), guest, made.token);
  return 0;
}

Objection put_step(Model& model, const Call& call) {
  const bool association = static_cast<Setter>(call.arguments[1]) == Setter::Association;
  const auto guest = static_cast<ObjectId>(call.detail);
  model.release(
      static_cast<ObjectId>(model.state.set(kGuestIn(call.arguments[0], association), guest)));
  return model.acquire(guest);
}

// In a pool of its own, which the shadow need not know of.
std::int64_t look(Action& action) {
  PoolShadow::of(action).flush();
  const std::uintptr_t pool = kPools->push();
  const void* payload = kCalls->look(action.storage(0), action.argument(1) != 0);
  const ObjectId guest = action.execution().identify(payload, action.call());
  kPools->pop(pool);
  return guest;
}

Objection look_step(Model& model, const Call& call) {
  return require(model.state.get(kGuestIn(call.arguments[0], call.arguments[1])) == call.result,
                 kNeverInCell);
}

Objection synchronized_step(Model& model, const Call& call) {
  return require(model.state.set(kGuarded(call.arguments[0]), call.result + 1) == call.result,
                 kNeverInCell);
}

Objection set_pair_step(Model& model, const Call& call) {
  model.state.set(kPair(call.arguments[0]), call.arguments[1]);
  return nullptr;
}

Objection get_pair_step(Model& model, const Call& call) {
  return require(model.state.get(kPair(call.arguments[0])) == call.result, kNeverInCell);
}

Row destroys_holder() {
  Row row = destroys_cell(kHolder);
  row.steps.at_begin = [](Model& model, const Call& call) -> Objection {
    for (const std::uint32_t association : {0U, 1U}) {
      model.release(
          static_cast<ObjectId>(model.state.set(kGuestIn(call.arguments[0], association), 0)));
    }
    return nullptr;
  };
  return row;
}

const Family kFamily(
    {{.name = kHolder, .names = {"holder"}, .adapter_type = "Holder", .shared = true}},
    {
        {{.name = "host",
          .operands = {reads(kHolder), one_of({"property", "copy", "association"}),
                       one_of({"plain", "overriding", "block", "nil"})},
          .needs = kCalls.needed(),
          .weight = 16},
         put,
         {.atomic = put_step},
         has_room},
        {{.name = "visit",
          .operands = {reads(kHolder), one_of({"property", "association"})},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 12},
         look,
         {.atomic = look_step}},
        {{.name = "synchronized",
          .operands = {reads(kHolder), count_up_to(3)},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .weight = 5},
         [](Action& action) { return kCalls->synchronized(action.storage(0), action.argument(1)); },
         {.atomic = synchronized_step}},
        {{.name = "set_pair",
          .operands = {reads(kHolder), number_up_to(3)},
          .needs = kCalls.needed(),
          .weight = 2},
         [](Action& action) -> std::int64_t {
           kCalls->set_pair(action.storage(0), action.argument(1));
           return 0;
         },
         {.atomic = set_pair_step}},
        {{.name = "get_pair",
          .operands = {reads(kHolder)},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .weight = 2},
         [](Action& action) { return kCalls->get_pair(action.storage(0)); },
         {.atomic = get_pair_step}},
        destroys_holder(),
    });

}  // namespace
}  // namespace refrace::runtime
