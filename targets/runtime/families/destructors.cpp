// What a destructor can do to its own object, which is DYING. Outside a script there is no `self`,
// and these do nothing.
#include "families/associations.hpp"
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

using calls::Sabotage;
using calls::SelfUse;

constinit const Capability<calls::Destructors> kCalls("destructors");
constinit const Capability<calls::Variables> kVariables("variables");

constexpr std::uint32_t kRetainPolicy = 01401;
constexpr std::uint32_t kMostSelfRetains = 300;

bool in_destructor(Action& /*action*/) { return kCalls->self() != nullptr; }

ObjectId self(Action& action) { return last_object_at(action.execution(), kCalls->self()); }

std::int64_t use_self(Action& action) {
  const auto use = static_cast<SelfUse>(action.argument(0));
  if (use == SelfUse::Unowned) action.call().detail = calls::kUnownedAfterDeath;
  if (use == SelfUse::Release) action.call().detail = calls::kOverRelease;
  if (use <= SelfUse::ReturnValue) PoolShadow::of(action).flush();
  return kCalls->use_self(use);
}

std::int64_t store_weak_self(Action& action) {
  return last_object_at(action.execution(),
                        kVariables->store_weak(action.storage(0), kCalls->self()));
}

Objection store_weak_step(Model& model, const Call& call) {
  set_weak_slot(model, call.arguments[0], 0);
  return require(call.result == 0, "{call} stored an object that is dying");
}

// Here and in the next, the detail is the owner.
std::int64_t set_on_self(Action& action) {
  action.call().detail = self(action);
  return kPolicies->set(kCalls->self(), key_address(action.argument(0)), borrow(action, 1),
                        kRetainPolicy, {});
}

Objection set_step(Model& model, const Call& call) {
  associate(model, call.detail, call.arguments[0], call.arguments[1]);
  return require(call.result == calls::kOk, kNotAsSpecified);
}

std::int64_t peek_self(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  action.call().detail = self(action);
  Ref found = kPolicies->get(kCalls->self(), key_address(action.argument(0)));
  const ObjectId object = identify(action, found);
  if (found != nullptr) shadow.autorelease(object, found);
  return object;
}

Objection peek_step(Model& model, const Call& call) {
  return require(model.state.get(kAssociated(call.detail, call.arguments[0])) == call.result,
                 kNeverInCell);
}

// Only the sole owner knows that its release will run the destructor. Any other just drops.
std::int64_t drop_badly(Action& action) {
  Ref owned = take(action, 0);
  if (!kCalls->is_unique(owned)) return kCalls->release(owned, Sabotage::None);
  const bool escapes = action.argument(1) == 0;
  action.call().detail = escapes ? calls::kEscapedReference : calls::kThrew;
  return kCalls->release(owned, escapes ? Sabotage::Escape : Sabotage::Throw);
}

const Family kFamily({}, {
                             {{.name = "retain_self",
                               .operands = {count_up_to(kMostSelfRetains)},
                               .yields = Yields::Number,
                               .needs = kCalls.needed(),
                               .weight = 5},
                              [](Action& action) {
                                return static_cast<std::int64_t>(
                                    kCalls->retain_self(action.argument(0)));
                              },
                              {.at_end = gives_detail},
                              in_destructor},
                             {{.name = "use_self",
                               .operands = {one_of({"autorelease", "return_value", "try_retain",
                                                    "weak", "unowned", "release"})},
                               .yields = Yields::Boolean,
                               .needs = kCalls.needed(),
                               .result_words = failures()},
                              use_self,
                              {.at_end = gives_detail},
                              in_destructor},
                             {{.name = "store_weak_self",
                               .operands = {reads(kWeakSlot)},
                               .yields = Yields::Object,
                               .needs = kCalls.needed(),
                               .weight = 4},
                              store_weak_self,
                              {.atomic = store_weak_step},
                              in_destructor},
                             {{.name = "set_associated_self",
                               .operands = {number_up_to(kLargestKey), reads(kStrong)},
                               .needs = {"destructors", "set_associated"},
                               .weight = 5,
                               .result_words = failures()},
                              set_on_self,
                              {.at_begin = set_step},
                              in_destructor},
                             {{.name = "peek_associated_self",
                               .operands = {number_up_to(kLargestKey)},
                               .yields = Yields::Object,
                               .needs = {"destructors", "set_associated"},
                               .weight = 4},
                              peek_self,
                              {.at_end = peek_step},
                              in_destructor},
                             {{.name = "drop_badly",
                               .operands = {consumes(kStrong), one_of({"escape", "throw"})},
                               .needs = kCalls.needed(),
                               .weight = 5,
                               .result_words = failures()},
                              drop_badly,
                              {.at_begin = release_first, .at_end = gives_detail}},
                         });

}  // namespace
}  // namespace refrace::runtime
