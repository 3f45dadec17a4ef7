#include "declared/stale_calls.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "declared/results.hpp"

namespace refrace {
namespace {

using SearchResult = OrderSearch::Result;

// Whether this call, and the ones after it, give the same from both states.
bool goes_alike(Oracle& oracle, Oracle::Node one, Oracle::Node other,
                std::span<const LoggedCall> calls) {
  for (const LoggedCall& call : calls) {
    if (!call.counts()) continue;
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
      Duty& duty = loose_.duties[place];
      if (puzzle.log[place].phase == Phase::Threads && duty == Duty::Required)
        duty = Duty::Optional;
    }
  }

  bool may_have_changed_nothing(std::size_t place) {
    const LoggedCall& call = loose_.log[place];
    const Operation& operation = *call.request.operation;
    if (operation.takes_const) return true;
    // With no result to say what it did, only a new value is sure to be a change.
    if (call.result.empty()) return !operation.declaration().takes_fresh_values();
    if (call.phase == Phase::Threads) return probe(place);
    // A drain is long, so one of its calls speaks for all that are like it.
    const auto [known, is_new] =
        of_drain_.try_emplace({operation.code, is_failure(operation, call.result)});
    if (is_new) known->second = probe(place);
    return known->second;
  }

 private:
  bool probe(std::size_t place) {
    const LoggedCall& call = loose_.log[place];
    Oracle::Node before = Oracle::kStart;
    const Duty duty = std::exchange(loose_.duties[place], Duty::Required);
    const SearchResult result = search_.find_state_before(loose_, call, before);
    loose_.duties[place] = duty;
    if (result != SearchResult::Found) return true;

    const Oracle::Node after = oracle_.ask(before, call.request, call.result).next;
    const auto later = std::ranges::find_if(
        loose_.log, [](const LoggedCall& each) { return each.phase != Phase::Setup; });
    const std::span<const LoggedCall> probes(later, loose_.log.end());
    const auto sees_nothing = [&](const LoggedCall& other) {
      return (other.phase == Phase::Drain && &other != &call) ||
             goes_alike(oracle_, before, after, {&other, 1});
    };
    return std::ranges::all_of(probes, sees_nothing) && goes_alike(oracle_, before, after, probes);
  }

  Puzzle loose_;
  OrderSearch& search_;
  Oracle& oracle_;
  std::map<std::pair<OpCode, bool>, bool> of_drain_;
};

}  // namespace

SearchResult explain_readers_alone(Puzzle puzzle, OrderSearch& search, Oracle& oracle) {
  Readers readers(puzzle, search, oracle);
  std::vector<std::size_t> of_threads;
  std::vector<std::size_t> of_drain;
  for (std::size_t place = 0; place < puzzle.log.size(); ++place) {
    const Phase phase = puzzle.log[place].phase;
    if (phase != Phase::Setup && puzzle.duties[place] == Duty::Required &&
        readers.may_have_changed_nothing(place)) {
      (phase == Phase::Threads ? of_threads : of_drain).push_back(place);
    }
  }
  for (const std::size_t place : of_threads) puzzle.duties[place] = Duty::Optional;
  // The drain's see no old value, so one order must do for them all: the one that memory ended in.
  SearchResult result = search.find(puzzle);
  for (const std::size_t place : of_drain) puzzle.duties[place] = Duty::Optional;
  for (const std::size_t place : of_threads) {
    if (result != SearchResult::Found) break;
    puzzle.duties[place] = Duty::Required;
    result = search.find(puzzle);
    puzzle.duties[place] = Duty::Optional;
  }
  return result;
}

}  // namespace refrace
