// Values that an object retains under a key, and releases when it dies.
#include "families/associations.hpp"

#include "families/slots.hpp"

namespace refrace {

const void* key_address(std::uint32_t key) {
  static constinit std::array<std::uint64_t, kLargestKey + 1> keys{};
  return &keys[key];
}

void associate(Model& model, ObjectId owner, std::uint32_t key, ObjectId value) {
  model.add_link(owner, static_cast<ObjectId>(model.state.set(kAssociated(owner, key), value)), -1);
  model.add_link(owner, value, 1);
}

namespace {

constinit const Primitive<void(const void*, const void*, void*)> kSet("set_associated");
constinit const Primitive<void(Destination, const void*, const void*)> kGet("get_associated");

std::int64_t set(Action& action) {
  kSet(action.storage(0), key_address(action.argument(1)), action.storage(2));
  return 0;
}

std::int64_t remove(Action& action) {
  kSet(action.storage(0), key_address(action.argument(1)), nullptr);
  return 0;
}

std::int64_t get(Action& action) {
  kGet(action.destination(), action.storage(1), key_address(action.argument(2)));
  return action.yield_strong();
}

// Each key from 0 up is a call of its own, since other threads may come between them.
std::int64_t for_each_key(Action& action, std::string_view each, void* value) {
  const OpCode code = ops_named(each)[0];
  auto written = action.call().written;
  auto arguments = action.call().arguments;
  for (std::uint32_t key = 0; key < action.argument(1); ++key) {
    written[1] = arguments[1] = key;
    action.nested(code, written, arguments, [&] {
      kSet(action.storage(0), key_address(key), value);
      return 0;
    });
  }
  return 0;
}

bool closes_no_cycle(Action& action) {
  return action.may_own(action.argument(0), action.argument(2));
}

Objection set_step(Model& model, const Call& call) {
  associate(model, call.arguments[0], call.arguments[1], call.arguments[2]);
  return nullptr;
}

Objection get_step(Model& model, const Call& call) {
  if (model.state.get(kAssociated(call.arguments[1], call.arguments[2])) != call.result) {
    return kNeverInCell;
  }
  return model.acquire(call.object());
}

constexpr std::uint32_t kMostKeysAtOnce = 1024;

const Family kAssociations(
    {},
    {
        {{.name = "set_associated",
          .operands = {reads(kStrong), number_up_to(kLargestKey), reads(kStrong)},
          .needs = {"set_associated"},
          .weight = 20},
         set,
         {.atomic = set_step},
         closes_no_cycle},
        {{.name = "remove_associated",
          .operands = {reads(kStrong), number_up_to(kLargestKey)},
          .needs = {"set_associated"},
          .weight = 8},
         remove,
         {.atomic = set_step}},
        {{.name = "get_associated",
          .operands = {result(kStrong), reads(kStrong), number_up_to(kLargestKey)},
          .yields = Yields::Object,
          .needs = {"set_associated"},
          .weight = 20},
         get,
         {.atomic = get_step}},
        {{.name = "set_associated_many",
          .operands = {reads(kStrong), count_up_to(kMostKeysAtOnce), reads(kStrong)},
          .needs = {"set_associated"},
          .weight = 2},
         [](Action& action) { return for_each_key(action, "set_associated", action.storage(2)); },
         {},
         closes_no_cycle},
        {{.name = "remove_associated_many",
          .operands = {reads(kStrong), count_up_to(kMostKeysAtOnce)},
          .needs = {"set_associated"},
          .weight = 1},
         [](Action& action) { return for_each_key(action, "remove_associated", nullptr); }},
    });

}  // namespace
}  // namespace refrace
