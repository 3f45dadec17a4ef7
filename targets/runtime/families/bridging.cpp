// Registered types, their native objects, and the three casts. Native objects sit in strong
// handles, so every other operation meets them. Of the foreign objects, a tagged pointer has its
// own method for each question, and the others have the defaults.
#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

using calls::Question;

constinit const Capability<calls::Bridging> kCalls("bridging");
constexpr std::string_view kReference = "CF reference";

constexpr std::uint32_t kBaseId = 1;
constexpr std::uint32_t kFirstId = 2;
constexpr std::uint32_t kMostTypes = 8;

constexpr Table kRegistered("registered types");
constexpr Table kRich("whether a type is rich");
constexpr Table kTypeOf("type of a native object");

// The registry must outlive every instance, and so is no variable of the program's.
constinit bool registry_is_open = false;

void open_registry(Execution& execution) {
  static const OpCode registers = ops_named("register_type")[0];
  static const OpCode creates = ops_named("create")[0];
  const OpSet& used = execution.ops_used();
  registry_is_open = used[registers] || used[creates];
  if (registry_is_open) kCalls->open_registry();
}

void close_registry(Execution& /*execution*/) {
  if (registry_is_open) kCalls->close_registry();
}

std::int64_t register_type(Action& action) {
  action.call().detail = kCalls->last_type_id;
  return kCalls->register_type(action.argument(0) != 0);
}

Objection register_step(Model& model, const Call& call) {
  const std::int64_t id = kFirstId + model.state.get(kRegistered(0));
  if (id > call.detail) return require(call.result == 0, kNeverInCell);
  model.state.add(kRegistered(0), 1);
  model.state.set(kRich(id), call.arguments[0]);
  return require(call.result == id, kNeverInCell);
}

// The operand counts types in order of registration, from 0.
std::int64_t create(Action& action) {
  bool rich = false;
  Ref owned = kCalls->create(kFirstId + action.argument(1), action.new_token(), rich);
  action.call().detail = rich ? 1 : 0;
  return yield(action, owned);
}

Objection create_step(Model& model, const Call& call) {
  const std::uint32_t id = kFirstId + call.arguments[1];
  if (call.arguments[1] >= model.state.get(kRegistered(0)))
    return require(call.result == 0, kNeverInCell);
  if (call.result == 0 || call.detail != model.state.get(kRich(id))) return kNeverInCell;
  model.state.set(kTypeOf(call.object()), id);
  return model.acquire(call.object());
}

struct Subject {
  Subject(const Model& model, ObjectId object)
      : type(model.state.get(kTypeOf(object))),
        rich(model.state.get(kRich(type)) != 0),
        has_methods(model.state.get(kImmortalForm(object)) ==
                    static_cast<int>(calls::Form::Tagged) + 1) {}

  std::int64_t type;  // 0 if it is foreign
  bool rich;
  bool has_methods;
};

Objection ask_step(Model& model, const Call& call) {
  const Subject subject(model, call.arguments[0]);
  std::int64_t answer = subject.rich ? calls::kByCallback : calls::kByAddress;
  if (static_cast<Question>(call.arguments[1]) == Question::TypeId) {
    answer = subject.type != 0 ? subject.type : kBaseId;
  }
  return require(call.result == (subject.has_methods ? calls::kByMethod : answer), kNotAsSpecified);
}

// The callback and the method both say that anything is equal.
Objection equal_step(Model& model, const Call& call) {
  const Subject a(model, call.arguments[0]);
  const Subject b(model, call.arguments[1]);
  const bool equal =
      call.arguments[0] == call.arguments[1] || (a.type == 0   ? a.has_methods
                                                 : b.type == 0 ? b.has_methods
                                                               : a.type == b.type && a.rich);
  return require(equal == (call.result != 0), kNotAsSpecified);
}

std::int64_t name_the_same_object(Action& action) {
  action.execution().fill(action.variable(0), action.argument(1));
  return 0;
}

std::int64_t bridge_retained(Action& action) {
  kCalls->bridge_retained(action.destination(), action.storage(1));
  return name_the_same_object(action);
}

std::int64_t clone(Action& action) {
  action.variable(0).type->copy(action.destination(), action.storage(1));
  return name_the_same_object(action);
}

std::int64_t bridge(Action& action) {
  kCalls->bridge(action.destination(), action.storage(1));
  return action.yield_strong();
}

std::int64_t bridge_transfer(Action& action) {
  kCalls->bridge_transfer(action.destination(), action.storage(1));
  action.execution().destroy(action.variable(1));
  return action.yield_strong();
}

Objection acquire_source(Model& model, const Call& call) {
  return model.acquire(call.arguments[1]);
}

// Both sides have one count, so the rule is that of a strong handle.
Objection count_step(Model& model, const Call& call) {
  static const OpCode general = ops_named("use_count")[0];
  return steps_of(general).at_end(model, call);
}

const Operand kRoute = one_of({"function", "message"});

const Family kFamily(
    {{.name = kReference,
      .names = {"ref"},
      .adapter_type = "CfReference",
      .hold = Hold::Strong,
      .keeps_alive = true}},
    {
        {{.name = "register_type",
          .operands = {one_of({"plain", "rich"})},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .weight = 14},
         register_type,
         {.atomic = register_step}},
        {{.name = "create",
          .operands = {result(kStrong), number_up_to(kMostTypes - 1), optional_script()},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 14,
          .creates_object = true},
         create,
         {.atomic = create_step}},
        {{.name = "cf_ask",
          .operands = {reads(kStrong), one_of({"type_id", "hash", "describe"}), kRoute},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .result_words = {"by-address", "by-callback", "by-method"}},
         [](Action& action) {
           return kCalls->ask(borrow(action, 0), static_cast<Question>(action.argument(1)),
                              action.argument(2) != 0);
         },
         {.at_end = ask_step}},
        {{.name = "cf_equal",
          .operands = {reads(kStrong), reads(kStrong), kRoute},
          .yields = Yields::Boolean,
          .needs = kCalls.needed(),
          .weight = 6},
         [](Action& action) -> std::int64_t {
           return kCalls->equal(borrow(action, 0), borrow(action, 1), action.argument(2) != 0) ? 1
                                                                                               : 0;
         },
         {.at_end = equal_step}},
        {{.name = "bridge_retained",
          .operands = {result(kReference), reads(kStrong)},
          .needs = kCalls.needed(),
          .weight = 4},
         bridge_retained,
         {.at_end = acquire_source}},
        {{.name = "bridge",
          .operands = {result(kStrong), reads(kReference)},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 1},
         bridge,
         {.at_end =
              [](Model& model, const Call& call) {
                return acquire_exactly(model, call, call.arguments[1]);
              }}},
        {{.name = "bridge_transfer",
          .operands = {result(kStrong), consumes(kReference)},
          .yields = Yields::Object,
          .needs = kCalls.needed(),
          .weight = 3},
         bridge_transfer,
         {.at_end =
              [](Model& model, const Call& call) {
                return acquire_exactly(model, call, call.arguments[1], 0);
              }}},
        {{.name = "clone",
          .operands = {result(kReference), reads(kReference)},
          .needs = kCalls.needed(),
          .weight = 2},
         clone,
         {.at_end = acquire_source}},
        {{.name = "drop",
          .operands = {consumes(kReference)},
          .needs = kCalls.needed(),
          .weight = 3,
          .ends_variable = true},
         destroy_first,
         {.at_begin = release_first}},
        {{.name = "use_count",
          .operands = {reads(kReference)},
          .yields = Yields::Number,
          .needs = kCalls.needed(),
          .weight = 2},
         [](Action& action) { return kCalls->retain_count(action.storage(0)); },
         {.at_end = count_step}},
    },
    {.starting = open_registry, .finishing = close_registry});

}  // namespace
}  // namespace refrace::runtime
