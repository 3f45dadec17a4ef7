// Retain cycles, which the other operations refuse to close. A ring's objects have no owner but
// each other. The model gives each of them one until any link is cut, so they must live until then,
// and must be dead once that has returned and nothing else is in flight.
#include <algorithm>

#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

using calls::kLongestRing;
using calls::kUntied;

constinit const Capability<calls::Rings> kCalls("rings");
constexpr std::string_view kRing = "ring";

constexpr Table kLength("length of a ring, once it is tied");
constexpr Table kMember("object at a place of a ring, until it is cut");

std::vector<std::uint32_t> tied_rings;

// A ring is tied once.
bool may_tie(Action& action) {
  if (action.argument(1) == 0 || !has_room_for(action, kLongestRing)) return false;
  action.execution().runner().consult_shared_records();
  const Execution::Lock lock(action.execution());
  if (std::ranges::count(tied_rings, action.argument(0)) != 0) return false;
  tied_rings.push_back(action.argument(0));
  return true;
}

// Leaves the objects as the arguments from 1 on.
std::int64_t tie(Action& action) {
  static_assert(kLongestRing < kMaxOperands);
  const std::uint32_t length = action.argument(1);
  std::array<std::uint64_t, kLongestRing> tokens{};
  for (std::uint32_t place = 0; place < length; ++place) {
    const NewObject made = new_object(action);
    action.call().arguments[place + 1] = made.id;
    tokens[place] = made.token;
  }
  action.call().detail = length;
  kCalls->tie(action.storage(0), tokens.data(), length);
  return 0;
}

Objection tie_step(Model& model, const Call& call) {
  model.state.set(kLength(call.arguments[0]), call.detail);
  for (std::uint32_t place = 0; place < call.detail; ++place) {
    model.state.set(kMember(call.arguments[0], place), call.arguments[place + 1]);
    if (const Objection objection = model.acquire(call.arguments[place + 1])) return objection;
  }
  return nullptr;
}

Objection free_members(Model& model, const Call& call) {
  for (std::uint32_t place = 0; place < kLongestRing; ++place) {
    model.release(static_cast<ObjectId>(model.state.set(kMember(call.arguments[0], place), 0)));
  }
  return nullptr;
}

Objection cut_step(Model& model, const Call& call) {
  const bool tied = model.state.get(kLength(call.arguments[0])) != 0;
  return call.result != (tied ? 0 : kUntied) ? kNotAsSpecified : free_members(model, call);
}

// In a race with its end, a walk may get part of the way.
Objection walk_step(Model& model, const Call& call) {
  const std::int64_t length = model.state.get(kLength(call.arguments[0]));
  if (length == 0) return require(call.result == kUntied, kNotAsSpecified);
  if (model.state.get(kMember(call.arguments[0], 0)) != 0) {
    return require(call.result == length, "{call} found a gap in a cycle that nothing had cut");
  }
  return require(call.result >= 0 && call.result <= (model.at_rest(call) ? 0 : length),
                 "{call} went along a cycle that had been cut");
}

Row destroys_ring() {
  Row row = destroys_cell(kRing);
  row.steps.at_begin = free_members;
  return row;
}

const Family kFamily({{.name = kRing, .names = {"ring"}, .adapter_type = "Ring", .shared = true}},
                     {
                         {{.name = "tie",
                           .operands = {reads(kRing), count_up_to(kLongestRing)},
                           .needs = kCalls.needed(),
                           .weight = 6},
                          tie,
                          {.atomic = tie_step},
                          may_tie},
                         {{.name = "cut",
                           .operands = {reads(kRing), number_up_to(kLongestRing - 1)},
                           .yields = Yields::Number,
                           .needs = kCalls.needed(),
                           .weight = 3,
                           .result_words = {"untied"}},
                          [](Action& action) {
                            return kCalls->cut(action.storage(0), action.argument(1));
                          },
                          {.atomic = cut_step}},
                         {{.name = "walk",
                           .operands = {reads(kRing)},
                           .yields = Yields::Number,
                           .needs = kCalls.needed(),
                           .weight = 3,
                           .result_words = {"untied"}},
                          [](Action& action) { return kCalls->walk(action.storage(0)); },
                          {.atomic = walk_step}},
                         destroys_ring(),
                     },
                     {.starting = [](Execution&) { tied_rings.clear(); }});

}  // namespace
}  // namespace refrace::runtime
