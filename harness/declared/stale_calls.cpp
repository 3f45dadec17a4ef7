#include "declared/stale_calls.hpp"

#include <algorithm>

#include "declared/results.hpp"

namespace refrace {
namespace {

using SearchResult = OrderSearch::Result;

// Whether this call, and the ones after it, give the same from both states.
bool goes_alike(Oracle& oracle, Oracle::Node one, Oracle::Node other,
                std::span<const LoggedCall> calls) {
  for (const LoggedCall& call : calls) {
    if (call.end == LoggedCall::kPending || call.request.operation->unchecked) continue;
    const bool ready = oracle.is_ready(one, call.request);
    if (ready != oracle.is_ready(other, call.request)) return false;
    if (!ready) continue;
    one = oracle.ask(one, call.request, call.result).next;
    other = oracle.ask(other, call.request, call.result).next;
    if (oracle.result_at(one) != oracle.result_at(other)) return false;
  }
  return true;
}

// The oracle's states cannot be compared, so a change is what some other call can see. A call that
// is wrongly taken for a reader is only made optional, which raises no false alarm.
class Readers {
 public:
  Readers(const Puzzle& puzzle, OrderSearch& search, Oracle& oracle)
      : loose_(puzzle), search_(search), oracle_(oracle) {
    for (std::size_t place = 0; place < puzzle.log.size(); ++place) {
      const Phase phase = puzzle.log[place].phase;
      Duty& duty = loose_.duties[place];
      if (phase == Phase::Threads && duty == Duty::Required) duty = Duty::Optional;
      if (phase == Phase::Drain) duty = Duty::LeftOut;
    }
  }

  bool may_have_changed_nothing(std::size_t place) {
    const LoggedCall& call = loose_.log[place];
    const Operation& operation = *call.request.operation;
    if (operation.takes_const) return true;
    // With no result to say what it did, only a new value is sure to be a change.
    if (call.result.empty()) return !operation.declaration().takes_fresh_values();
    Oracle::Node before = Oracle::kStart;
    loose_.duties[place] = Duty::Required;
    const SearchResult result = search_.find_state_before(loose_, call, before);
    loose_.duties[place] = Duty::Optional;
    if (result != SearchResult::Found) return true;

    const Oracle::Node after = oracle_.ask(before, call.request, call.result).next;
    const auto later = std::ranges::find_if(
        loose_.log, [](const LoggedCall& each) { return each.phase != Phase::Setup; });
    const std::span<const LoggedCall> probes(later, loose_.log.end());
    return std::ranges::all_of(probes,
                               [&](const LoggedCall& probe) {
                                 return probe.phase == Phase::Drain ||
                                        goes_alike(oracle_, before, after, {&probe, 1});
                               }) &&
           goes_alike(oracle_, before, after, probes);
  }

 private:
  Puzzle loose_;
  OrderSearch& search_;
  Oracle& oracle_;
};

}  // namespace

SearchResult explain_readers_alone(Puzzle puzzle, OrderSearch& search, Oracle& oracle) {
  Readers readers(puzzle, search, oracle);
  std::vector<std::size_t> alone;
  for (std::size_t place = 0; place < puzzle.log.size(); ++place) {
    if (puzzle.log[place].phase == Phase::Threads && puzzle.duties[place] == Duty::Required &&
        readers.may_have_changed_nothing(place)) {
      alone.push_back(place);
      puzzle.duties[place] = Duty::Optional;
    }
  }
  if (alone.empty()) return search.find(puzzle);
  for (const std::size_t place : alone) {
    puzzle.duties[place] = Duty::Required;
    if (const SearchResult result = search.find(puzzle); result != SearchResult::Found)
      return result;
    puzzle.duties[place] = Duty::Optional;
  }
  return SearchResult::Found;
}

}  // namespace refrace
