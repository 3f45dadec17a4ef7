// A lookup is several searches, but no method is ever taken away. So each search that missed would
// have missed as the call began, and only the last needs a moment of its own.
#include <bit>

#include "runtime_families/classes.hpp"

namespace refrace::runtime {

using calls::Side;

std::optional<Side> superclass_of(Side side) {
  switch (side) {
    case calls::kRoot:
      return std::nullopt;
    case calls::kLeaf:
      return calls::kMid;
    case calls::kLeafMeta:
      return calls::kMidMeta;
    case calls::kMidMeta:
    case calls::kForkMeta:
      return calls::kRootMeta;
    default:
      return calls::kRoot;
  }
}

std::optional<Side> class_of(std::uint32_t receiver) {
  if (receiver <= calls::kForkMeta) return static_cast<Side>(receiver);
  if (receiver == calls::kMetaclass) return calls::kRootMeta;
  if (receiver == calls::kTagged) return calls::kLeaf;
  return std::nullopt;
}

namespace {

constexpr Table kMethod("winning definition");
constexpr Table kChanges("changes to a class");
constexpr Table kHandler("forward handler");
// The epoch in which the resolver was last asked in vain, so that the miss may be remembered; and
// the same where no change overlapped that, so that it must be.
constexpr Table kMayRemember("miss that may be remembered");
constexpr Table kMustRemember("miss that must be remembered");
constexpr Table kEpochAtBegin("epoch as a send began");
constexpr Table kRememberedAtBegin("whether a send began with its miss remembered");

Key cell(const Table& table, const Call& call, std::uint32_t side) {
  return table(call.arguments[0], side * calls::kSelectors + call.arguments[2]);
}

std::int64_t search(const Model& model, const Call& call, std::optional<Side> side) {
  for (; side; side = superclass_of(*side)) {
    if (const std::int64_t method = model.state.get(cell(kMethod, call, *side))) return method;
  }
  return 0;
}

// Grows whenever the class or an ancestor changes. Never 0.
std::int64_t epoch_of(const Model& model, const Call& call, std::optional<Side> side) {
  std::int64_t epoch = 1;
  for (; side; side = superclass_of(*side))
    epoch += model.state.get(kChanges(call.arguments[0], *side));
  return epoch;
}

void define(Model& model, const Call& call, std::uint32_t side) {
  model.state.set(cell(kMethod, call, side), call.detail);
  model.state.add(kChanges(call.arguments[0], side), 1);
}

template <bool Super>
struct Send {
  explicit Send(const Call& call)
      : own(class_of(call.arguments[1])),
        start(Super && own ? superclass_of(*own) : own),
        lookup(std::bit_cast<Lookup>(call.detail)),
        missed(lookup.forwarded != 0 || call.result < 0) {}

  bool has_resolver() const {
    return start &&
           (*start % calls::kClasses == calls::kMid || *start % calls::kClasses == calls::kLeaf);
  }

  static Objection at_begin(Model& model, const Call& call) {
    const Send send(call);
    const bool start_missed = send.missed || send.lookup.resolutions != 0;
    const bool target_missed = send.lookup.forwarded != 0 && call.result < 0;
    if ((start_missed && search(model, call, send.start) != 0) ||
        (target_missed && search(model, call, calls::kRootMeta) != 0)) {
      return "{call} missed a method that was there before it began";
    }
    if (!send.has_resolver()) return nullptr;
    const std::int64_t epoch = epoch_of(model, call, send.start);
    model.state.set(kEpochAtBegin(call.id), epoch);
    model.state.set(kRememberedAtBegin(call.id),
                    model.state.get(cell(kMustRemember, call, *send.start)) == epoch ? 1 : 0);
    return nullptr;
  }

  static Objection atomic(Model& model, const Call& call) {
    const Send send(call);
    if (!send.own) {
      return require(
          call.result ==
              (call.arguments[1] == calls::kNil ? calls::kOk : calls::kUnrecognizedSelector),
          kNotAsSpecified);
    }
    if ((send.lookup.forwarded != 0) != (send.missed && send.own == calls::kFork)) {
      return "{call} did not forward as its class says";
    }
    if (call.result < 0) {
      const bool handled = model.state.get(kHandler(call.arguments[0])) != 0;
      return require(call.result == (handled ? calls::kHandled : calls::kUnrecognizedSelector),
                     kNeverInCell);
    }
    const std::int64_t method = search(model, call, send.missed ? calls::kRootMeta : send.start);
    return require(method != 0 && method == call.result, kNeverInCell);
  }

  static Objection at_end(Model& model, const Call& call) {
    constexpr Objection kAskedAgain = "{call} asked a resolver that it should not have";
    const Send send(call);
    if (send.lookup.resolutions > (send.has_resolver() ? 1 : 0)) return kAskedAgain;
    if (!send.has_resolver()) return nullptr;
    const std::int64_t epoch = epoch_of(model, call, send.start);
    const bool unchanged = model.state.set(kEpochAtBegin(call.id), 0) == epoch;
    const bool remembered = model.state.set(kRememberedAtBegin(call.id), 0) != 0;
    if (send.missed && call.arguments[2] == kResolvable) {
      return "{call} missed a method that the resolver adds";
    }
    const Key may_remember = cell(kMayRemember, call, *send.start);
    if (send.lookup.resolutions == 0) {
      return require(!send.missed || !model.at_rest(call) || model.state.get(may_remember) == epoch,
                     "{call} missed, and did not ask the resolver");
    }
    model.state.set(may_remember, epoch);
    if (unchanged) model.state.set(cell(kMustRemember, call, *send.start), epoch);
    return require(!(unchanged && remembered), kAskedAgain);
  }

  std::optional<Side> own;
  std::optional<Side> start;
  Lookup lookup;
  bool missed;  // at `start`, for good
};

}  // namespace

Steps send_steps() { return {Send<false>::at_begin, Send<false>::atomic, Send<false>::at_end}; }
Steps send_super_steps() { return {Send<true>::at_begin, Send<true>::atomic, Send<true>::at_end}; }

Objection is_kind_of_step(Model& /*model*/, const Call& call) {
  std::optional<Side> side = class_of(call.arguments[1]);
  while (side && *side != call.arguments[2]) side = superclass_of(*side);
  return require(side.has_value() == (call.result != 0), kNotAsSpecified);
}

Objection is_member_of_step(Model& /*model*/, const Call& call) {
  const bool member = class_of(call.arguments[1]) == static_cast<Side>(call.arguments[2]);
  return require(member == (call.result != 0), kNotAsSpecified);
}

Objection add_method_step(Model& model, const Call& call) {
  const bool adds = model.state.get(cell(kMethod, call, call.arguments[1])) == 0;
  if (adds) define(model, call, call.arguments[1]);
  return require(adds == (call.result != 0), kNeverInCell);
}

Objection replace_method_step(Model& model, const Call& call) {
  if (model.state.get(cell(kMethod, call, call.arguments[1])) != call.result) return kNeverInCell;
  define(model, call, call.arguments[1]);
  return nullptr;
}

Objection add_category_step(Model& model, const Call& call) {
  if (call.arguments[3] != kClassSide) define(model, call, call.arguments[1]);
  if (call.arguments[3] != kInstanceSide) define(model, call, call.arguments[1] + calls::kClasses);
  return nullptr;
}

Objection set_forward_handler_step(Model& model, const Call& call) {
  return require(model.state.set(kHandler(call.arguments[0]), call.arguments[1]) == call.result,
                 kNeverInCell);
}

}  // namespace refrace::runtime
