// Counts at their limits. General operations make too many handles for a low limit, so a counter is
// an object of a configuration of its own, to which all threads take and give back references.
#include <algorithm>

#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

using calls::Way;

constinit const Capability<calls::Limits> kCalls("limits");
constexpr std::string_view kCounter = "counter";

enum Count : std::uint32_t { kStrongCount, kWeakCount, kUnownedCount };
constexpr Count kCountOf[] = {kStrongCount, kStrongCount, kWeakCount, kWeakCount, kUnownedCount};
// The counter's own references, and the implicit ones.
constexpr std::int64_t kAtStart[] = {1, 2, 1};
constexpr Table kTaken("references taken to a counter");

struct Reference {
  std::uint32_t counter;
  ThreadId thread;
  Way way;
  void* handle;
};
std::vector<Reference> references;

std::int64_t count_up(Action& action) {
  const auto way = static_cast<Way>(action.argument(1));
  void* handle = nullptr;
  const calls::Outcome outcome = kCalls->take(action.storage(0), way, handle);
  const Execution::Lock lock(action.execution());
  if (outcome == calls::kOk)
    references.push_back({action.argument(0), action.call().thread, way, handle});
  return outcome;
}

// Gives back the thread's latest reference; thread 0 runs alone, and may give back anyone's.
std::optional<Way> give_one_back(Action& action) {
  const ThreadId thread = action.call().thread;
  Reference reference{};
  {
    const Execution::Lock lock(action.execution());
    const auto found =
        std::find_if(references.rbegin(), references.rend(), [&](const Reference& each) {
          return each.counter == action.argument(0) && (each.thread == thread || thread == 0);
        });
    if (found == references.rend()) return std::nullopt;
    reference = *found;
    references.erase(std::prev(found.base()));
  }
  kCalls->give_back(reference.way, reference.handle);
  return reference.way;
}

// The detail is the count that it lowered, plus 1.
std::int64_t count_down(Action& action) {
  if (const auto way = give_one_back(action))
    action.call().detail = kCountOf[static_cast<int>(*way)] + 1;
  return 0;
}

std::int64_t destroy(Action& action) {
  while (give_one_back(action)) {
  }
  return destroy_first(action);
}

// In a race, another thread's attempt may hold a count that it is about to give back.
Objection up_step(Model& model, const Call& call) {
  const Count count = kCountOf[call.arguments[1]];
  const Key taken = kTaken(call.arguments[0], count);
  const bool full = kAtStart[count] + model.state.get(taken) >= calls::kLowLimit;
  if (call.result == calls::kCountOverflow) {
    return require(full || !model.at_rest(call), "{call} overflowed at rest, below the limit");
  }
  model.state.add(taken, 1);
  return require(call.result == calls::kOk && !full, "{call} took a count past its limit");
}

Objection down_step(Model& model, const Call& call) {
  if (call.detail != 0) model.state.add(kTaken(call.arguments[0], call.detail - 1), -1);
  return nullptr;
}

const Family kFamily(
    {{.name = kCounter, .names = {"counter"}, .adapter_type = "Counter", .shared = true}},
    {
        {{.name = "count_up",
          .operands = {reads(kCounter),
                       one_of({"clone", "upgrade", "downgrade", "clone_weak", "unown"})},
          .needs = kCalls.needed(),
          .weight = 24,
          .result_words = failures()},
         count_up,
         {.at_end = up_step},
         [](Action& action) {
           return kCalls->has_unowned || static_cast<Way>(action.argument(1)) != Way::Unown;
         }},
        {{.name = "count_down",
          .operands = {reads(kCounter)},
          .needs = kCalls.needed(),
          .weight = 5},
         count_down,
         {.at_begin = down_step}},
        destroys_cell(kCounter, destroy),
    });

}  // namespace
}  // namespace refrace::runtime
