// Autorelease pools, run-loop turns and the return-value handoff.
//
// A pool is named by its depth among those open on the thread, so that most pops are legal.
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

// A whole drain is one stretch without progress, and must stay far from the budget of a livelock.
constexpr std::uint32_t kMostEntries = 2048;
constexpr std::uint32_t kMostNewObjects = 600;
constexpr std::uint32_t kDeepest = 64;

enum BadToken : std::uint32_t { kClosed, kForeign, kNull };

std::int64_t push(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  shadow.push(kPools->push());
  return 0;
}

void check_count(Action& action) {
  if (PoolShadow::of(action).count() == kPools->count()) return;
  action.fail(FindingKind::WrongResult, "{call} left the wrong number of entries in the pools");
}

std::int64_t pop(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  const auto place = shadow.boundary(action.argument(0));
  if (!place || shadow.token_at(*place) == 0) return 0;
  const std::uintptr_t token = shadow.token_at(*place);
  if (!shadow.may_drain_from(*place)) {
    action.call().detail = calls::kBadPoolToken;
    return kPools->pop(token);
  }
  const auto outer = shadow.begin_drain(*place + 1);
  const calls::Outcome outcome = kPools->pop(token);
  shadow.end_drain(outer, *place);
  if (outcome == calls::kOk) check_count(action);
  return outcome;
}

std::int64_t pop_bad(Action& action) {
  const PoolShadow& shadow = PoolShadow::of(action);
  action.call().detail = calls::kBadPoolToken;
  if (action.argument(0) == kNull) return kPools->pop(0);
  return kPools->pop(action.argument(0) == kClosed ? shadow.closed_token()
                                                   : PoolShadow::foreign_token());
}

std::int64_t drain_thread(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  if (shadow.draining()) {
    action.call().detail = calls::kBadPoolToken;
    return kPools->drain_thread();
  }
  const auto outer = shadow.begin_drain(0);
  const calls::Outcome outcome = kPools->drain_thread();
  shadow.end_drain(outer, 0);
  check_count(action);
  return outcome;
}

std::int64_t autorelease(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  Ref owned = take(action, 0);
  kPools->autorelease(owned);
  shadow.autorelease(action.argument(0), owned);
  return 0;
}

std::int64_t autorelease_many(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  if (shadow.count() + action.argument(1) > kMostEntries) return 0;
  Ref ref = borrow(action, 0);
  for (std::uint32_t i = 0; i < action.argument(1); ++i) {
    kPools->retain_autorelease(ref);
    action.progress();
  }
  shadow.autorelease(action.argument(0), ref, action.argument(1));
  return 0;
}

std::int64_t autorelease_new(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  for (std::uint32_t i = 0; i < action.argument(0) && has_room(action); ++i) {
    const NewObject object = new_object(action);
    Ref owned = kObjects->make(object.token);
    kPools->autorelease(owned);
    shadow.autorelease(object.id, owned);
    action.progress();
  }
  return 0;
}

std::int64_t turn(Action& action) {
  struct Turn {
    Action& action;
    PoolShadow& shadow;
    std::size_t place = 0;
    std::optional<std::size_t> outer = std::nullopt;
  } turn{action, PoolShadow::of(action)};
  const auto callback = [](void* context) {
    auto& [action, shadow, place, outer] = *static_cast<Turn*>(context);
    shadow.push(0);
    place = *shadow.boundary(0);
    autorelease(action);
    outer = shadow.begin_drain(place + 1);
  };
  kPools->turn(callback, &turn);
  turn.shadow.end_drain(turn.outer, turn.place);
  check_count(action);
  return 0;
}

std::int64_t return_value(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  Ref owned = take(action, 0);
  kPools->return_value(owned);
  shadow.return_value(action.argument(0), owned);
  return 0;
}

std::int64_t return_clone(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  kPools->retain_return_value(borrow(action, 0));
  shadow.return_value(action.argument(0), borrow(action, 0));
  return 0;
}

// Uses a +0 pointer that the pools keep alive. With none at that depth, it is nil.
template <bool Claims>
std::int64_t use_pooled(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  const PoolShadow::Entry* entry = shadow.pooled(action.argument(1));
  Ref ref = entry != nullptr ? entry->ref : nullptr;
  action.call().detail = entry != nullptr ? entry->object : 0;
  if (Claims) shadow.claim(ref);
  return yield(action, Claims ? kPools->claim(ref) : kObjects->retain(ref));
}

Objection acquire_pooled(Model& model, const Call& call) {
  return acquire_exactly(model, call, call.detail);
}

std::int64_t pooled(Action& action) {
  action.call().detail = static_cast<std::int64_t>(PoolShadow::of(action).count());
  return static_cast<std::int64_t>(kPools->count());
}

const Family kFamily(
    {},
    {
        {{.name = "pool_push", .operands = {}, .needs = kPools.needed(), .weight = 14}, push},
        {{.name = "pool_pop",
          .operands = {number_up_to(kDeepest)},
          .needs = kPools.needed(),
          .weight = 14,
          .result_words = failures()},
         pop,
         {.at_end = gives_detail}},
        {{.name = "pool_pop_bad",
          .operands = {one_of({"closed", "foreign", "null"})},
          .needs = kPools.needed(),
          .weight = 2,
          .result_words = failures()},
         pop_bad,
         {.at_end = gives_detail}},
        {{.name = "drain_thread",
          .operands = {},
          .needs = kPools.needed(),
          .weight = 2,
          .result_words = failures()},
         drain_thread,
         {.at_end = gives_detail}},
        {{.name = "autorelease",
          .operands = {consumes(kStrong)},
          .needs = kPools.needed(),
          .weight = 24},
         autorelease,
         {.at_end = release_first}},
        {{.name = "autorelease_many",
          .operands = {reads(kStrong), count_up_to(kMostEntries / 2)},
          .needs = kPools.needed(),
          .weight = 6},
         autorelease_many},
        {{.name = "autorelease_new",
          .operands = {count_up_to(kMostNewObjects)},
          .needs = kPools.needed(),
          .weight = 3},
         autorelease_new},
        {{.name = "turn", .operands = {consumes(kStrong)}, .needs = kPools.needed(), .weight = 6},
         turn,
         {.at_begin = release_first}},
        {{.name = "return_value",
          .operands = {consumes(kStrong)},
          .needs = kPools.needed(),
          .weight = 8},
         return_value,
         {.at_end = release_first}},
        {{.name = "return_clone",
          .operands = {reads(kStrong)},
          .needs = kPools.needed(),
          .weight = 3},
         return_clone},
        {{.name = "claim",
          .operands = {result(kStrong), number_up_to(kDeepest)},
          .yields = Yields::Object,
          .needs = kPools.needed(),
          .weight = 8},
         use_pooled<true>,
         {.at_end = acquire_pooled}},
        {{.name = "retain_pooled",
          .operands = {result(kStrong), number_up_to(kDeepest)},
          .yields = Yields::Object,
          .needs = kPools.needed(),
          .weight = 4},
         use_pooled<false>,
         {.at_end = acquire_pooled}},
        {{.name = "pooled",
          .operands = {},
          .yields = Yields::Number,
          .needs = kPools.needed(),
          .weight = 4},
         pooled,
         {.at_end = gives_detail}},
    },
    {.starting = PoolShadow::reset_all, .thread_ending = [](Execution& execution, ThreadId) {
       PoolShadow::drain_at_exit(execution.runner().threads_exit());
     }});

}  // namespace
}  // namespace refrace::runtime
