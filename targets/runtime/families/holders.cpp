// What compiled Objective-C calls for: atomic properties, @synchronized, `dealloc`, blocks, and
// classes that count their owners themselves.
//
// A property or an association is a slot to the model. What it really holds is a guest, which owns
// the program's object and never gets into a handle, whose counting would pass an override by. An
// overriding guest dies by its own count alone, so a call that goes round its methods kills it
// early or leaks it.
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

using calls::Guest;
using calls::Place;

constinit const Capability<calls::Holders> kCalls("holders");
constexpr std::string_view kProperty = "property";
constexpr std::string_view kAttachment = "attachment";
constexpr std::string_view kMonitor = "monitor";

constexpr Table kGuarded("number that a monitor guards");
constexpr Table kPair("numbers in a pair");

// Each place is a kind of cell, so that the generator sets operations on one place against each
// other.
constexpr std::string_view cell_of(Place place) {
  return place == Place::Property ? kProperty : kAttachment;
}

Objection put_step(Model& model, const Call& call) {
  model.release(swap_slot(model, call.arguments[0], call.arguments[1]));
  return nullptr;
}

template <Place Where, Guest Who>
Row put_row(std::string_view name, std::uint32_t weight) {
  return {{.name = name, .operands = {reads(cell_of(Where)), reads(kStrong)}, .weight = weight},
          [](Action& action) -> std::int64_t {
            kCalls->put(action.storage(0), Where, Who, borrow(action, 1));
            return 0;
          },
          {.atomic = put_step}};
}

template <Place Where>
Row clear_row(std::string_view name) {
  return {{.name = name, .operands = {reads(cell_of(Where))}, .weight = 3},
          [](Action& action) -> std::int64_t {
            kCalls->put(action.storage(0), Where, Guest::Plain, nullptr);
            return 0;
          },
          {.atomic = put_step}};
}

// In a pool of its own, of which the shadow need not know, since nothing dies in its drain.
template <Place Where>
std::int64_t get(Action& action) {
  PoolShadow::of(action).flush();
  const std::uintptr_t pool = kPools->push();
  Ref guest = kCalls->get(action.storage(1), Where);
  kPools->pop(pool);
  return yield(action, kCalls->unwrap(guest));
}

Objection get_step(Model& model, const Call& call) {
  const Objection objection = find_in_slot(model, call, call.arguments[1]);
  return objection != nullptr ? objection : model.acquire(call.object());
}

template <Place Where>
Row get_row(std::string_view name, std::uint32_t weight) {
  return {{.name = name,
           .operands = {result(kStrong), reads(cell_of(Where))},
           .yields = Yields::Object,
           .weight = weight},
          get<Where>,
          {.atomic = get_step}};
}

Row destroys_with_guest(std::string_view kind) {
  Row row = destroys_cell(kind);
  row.steps.at_begin = put_step;
  return row;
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

const Family kFamily(
    {{.name = kProperty, .names = {"property"}, .adapter_type = "Holder", .shared = true},
     {.name = kAttachment, .names = {"attachment"}, .adapter_type = "Holder", .shared = true},
     {.name = kMonitor, .names = {"monitor"}, .adapter_type = "Holder", .shared = true}},
    {
        put_row<Place::Property, Guest::Plain>("set_atomic", 4),
        put_row<Place::Property, Guest::Overriding>("set_atomic_overriding", 7),
        put_row<Place::Property, Guest::Block>("set_atomic_block", 2),
        get_row<Place::Property>("get_atomic", 12),
        clear_row<Place::Property>("clear_atomic"),
        destroys_with_guest(kProperty),
        put_row<Place::Association, Guest::Overriding>("attach_overriding", 3),
        put_row<Place::Association, Guest::Block>("attach_block", 1),
        get_row<Place::Association>("get_attached", 4),
        clear_row<Place::Association>("detach"),
        destroys_with_guest(kAttachment),
        {{.name = "synchronized",
          .operands = {reads(kMonitor), count_up_to(3)},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .weight = 5},
         [](Action& action) { return kCalls->synchronized(action.storage(0), action.argument(1)); },
         {.atomic = synchronized_step}},
        {{.name = "set_pair",
          .operands = {reads(kMonitor), number_up_to(3)},
          .needs = kCalls.needed(),
          .weight = 2},
         [](Action& action) -> std::int64_t {
           kCalls->set_pair(action.storage(0), action.argument(1));
           return 0;
         },
         {.atomic = set_pair_step}},
        {{.name = "get_pair",
          .operands = {reads(kMonitor)},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .weight = 2},
         [](Action& action) { return kCalls->get_pair(action.storage(0)); },
         {.atomic = get_pair_step}},
        destroys_cell(kMonitor),
    });

}  // namespace
}  // namespace refrace::runtime
