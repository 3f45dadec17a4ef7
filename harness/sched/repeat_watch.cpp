#include "sched/repeat_watch.hpp"

#include <unwind.h>

#include <algorithm>
#include <optional>
#include <span>

#include "program/random.hpp"
#include "sched/call_stack.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

// Those that a call preserves, as DWARF numbers them.
#ifdef __x86_64__
constexpr int kPreservedRegisters[] = {3, 6, 12, 13, 14, 15};
#else
constexpr int kPreservedRegisters[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
#endif

// Of the innermost function that the pass has seen, and of all its callers.
std::optional<std::uint64_t> digest_of_state(const void* stack_top) {
  struct Walk {
    const std::uint64_t* top;
    std::optional<std::uint64_t> digest;
  } walk{static_cast<const std::uint64_t*>(stack_top), {}};
  const auto visit = [](_Unwind_Context* context, void* argument) {
    if (!is_seen_function(_Unwind_GetRegionStart(context))) return _URC_NO_REASON;
    auto& [top, result] = *static_cast<Walk*>(argument);
    std::uint64_t digest = _Unwind_GetIP(context);
    for (const int number : kPreservedRegisters) {
      digest = mix(digest, _Unwind_GetGR(context, number));
    }
    const auto* bottom = reinterpret_cast<const std::uint64_t*>(_Unwind_GetCFA(context));
    // A coroutine's stack may be anywhere.
    constexpr std::ptrdiff_t kMostWords = 1 << 20;
    if (bottom >= top || top - bottom > kMostWords) return _URC_END_OF_STACK;
    for (const std::uint64_t word : std::span(bottom, top)) digest = mix(digest ^ word) + 1;
    result = digest;
    return _URC_END_OF_STACK;
  };
  const Unscheduled unscheduled;
  _Unwind_Backtrace(visit, &walk);
  return walk.digest;
}

}  // namespace

void RepeatWatch::look(ThreadId id, const void* stack_top) {
  constexpr std::size_t kLongestRound = 512;
  Thread& thread = threads_[id];
  if (!thread.repeats && thread.states.size() == kLongestRound) return;
  const std::uint64_t state = digest_of_state(stack_top).value_or(thread.states.size());
  // One call may make several steps, at all of which its caller is as it was. Each round of a loop
  // adds at least one.
  constexpr std::ptrdiff_t kMostInOneCall = 16;
  thread.repeats = std::ranges::count(thread.states, state) > kMostInOneCall;
  if (thread.states.size() < kLongestRound) thread.states.push_back(state);
}

bool RepeatWatch::all_repeat(const ThreadSet& threads) const {
  bool all = true;
  threads.for_each([&](ThreadId id) { all &= threads_.contains(id) && threads_.at(id).repeats; });
  return all;
}

ThreadSet RepeatWatch::seen() const {
  ThreadSet seen;
  for (const auto& [id, thread] : threads_) seen.add(id);
  return seen;
}

}  // namespace refrace
