// The claim that a compiler puts after every call. Its caller does not know whether the result was
// parked, so it must never take a reference that an earlier return left for the pool.
#include "runtime_families/pool_shadow.hpp"

namespace refrace::runtime {
namespace {

constinit const Capability<calls::CompiledClaims> kCalls("compiled_claims");

constexpr std::uint32_t kDeepest = 2;

void check_count(Action& action, const PoolShadow& shadow) {
  if (shadow.count() == kPools->count()) return;
  action.fail(FindingKind::WrongResult, "{call} took a reference that the pools should have kept");
}

// As after a getter that returns a pooled pointer, and parks nothing.
std::int64_t claim_late(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  const PoolShadow::Entry* entry = shadow.pooled(action.argument(1));
  Ref ref = entry != nullptr ? entry->ref : nullptr;
  action.call().detail = entry != nullptr ? entry->object : 0;
  shadow.flush();
  Ref owned = kCalls->claim(ref);
  check_count(action, shadow);
  return yield(action, owned);
}

// Whether this skips the pool is up to the code between the two calls, so either is right.
std::int64_t return_and_claim(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  action.call().detail = action.argument(1);
  shadow.flush();
  Ref owned = kCalls->return_and_claim(borrow(action, 1));
  shadow.absorb(action.argument(1), owned);
  check_count(action, shadow);
  return yield(action, owned);
}

// The first result goes unclaimed, and a getter then gives the same object again.
std::int64_t return_and_claim_late(Action& action) {
  PoolShadow& shadow = PoolShadow::of(action);
  action.call().detail = action.argument(1);
  Ref ref = borrow(action, 1);
  kPools->retain_return_value(ref);
  shadow.autorelease(action.argument(1), ref);
  Ref owned = kCalls->claim(ref);
  check_count(action, shadow);
  return yield(action, owned);
}

Objection acquire_claimed(Model& model, const Call& call) {
  return acquire_exactly(model, call, call.detail);
}

const Family kFamily({}, {
                             {{.name = "claim_late",
                               .operands = {result(kStrong), number_up_to(kDeepest)},
                               .yields = Yields::Object,
                               .needs = kCalls.needed(),
                               .weight = 6},
                              claim_late,
                              {.at_end = acquire_claimed}},
                             {{.name = "return_and_claim",
                               .operands = {result(kStrong), reads(kStrong)},
                               .yields = Yields::Object,
                               .needs = kCalls.needed(),
                               .weight = 1},
                              return_and_claim,
                              {.at_end = acquire_claimed}},
                             {{.name = "return_and_claim_late",
                               .operands = {result(kStrong), reads(kStrong)},
                               .yields = Yields::Object,
                               .needs = kCalls.needed(),
                               .weight = 1},
                              return_and_claim_late,
                              {.at_end = acquire_claimed}},
                         });

}  // namespace
}  // namespace refrace::runtime
