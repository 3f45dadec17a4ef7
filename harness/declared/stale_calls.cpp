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
    if (call.result.empty()) return false;
    if (call.phase == Phase::Threads) return probe(place);
    // A drain is long, so one of its calls speaks for all that are like it.
    const auto [known, is_new] =
        of_drain_.try_emplace({operation.code, is_failure(operation, call.result)});
    if (is_new) known->second = probe(place);
    return known->second;
  }

  // For a call with no result, of which only its place in an order says what it did.
  bool can_change_nothing(std::size_t place) {
    Oracle::Node before = Oracle::kStart;
    Puzzle puzzle = loose_;
    require_no_change(puzzle, place);
    return search_.find_state_before(puzzle, puzzle.log[place], before) != SearchResult::None;
  }

  void require_no_change(Puzzle& puzzle, std::size_t place) {
    const LoggedCall& call = puzzle.log[place];
    puzzle.duties[place] = Duty::Required;
    puzzle.restricted = &call;
    puzzle.allows = [this, &call](Oracle::Node before, Oracle::Node after) {
      return are_alike(before, after, call);
    };
  }

 private:
  bool probe(std::size_t place) {
    const LoggedCall& call = loose_.log[place];
    Oracle::Node before = Oracle::kStart;
    const Duty duty = std::exchange(loose_.duties[place], Duty::Required);
    const SearchResult result = search_.find_state_before(loose_, call, before);
    loose_.duties[place] = duty;
    return result != SearchResult::Found ||
           are_alike(before, oracle_.ask(before, call.request, call.result).next, call);
  }

  bool are_alike(Oracle::Node before, Oracle::Node after, const LoggedCall& call) {
    const auto from = [&](Phase phase) {
      const auto first = std::ranges::find_if(
          loose_.log, [&](const LoggedCall& each) { return each.phase >= phase; });
      return std::span<const LoggedCall>(first, loose_.log.end());
    };
    const auto sees_nothing = [&](const LoggedCall& other) {
      if (other.phase == Phase::Drain && &other != &call) return true;
      // What was added last may come out only after all the rest.
      constexpr std::size_t kMostRepeats = 32;
      const std::size_t repeats =
          other.result.empty() ? 1 : std::min(loose_.log.size(), kMostRepeats);
      return goes_alike(oracle_, before, after, CallLog(repeats, other));
    };
    return std::ranges::all_of(from(Phase::Threads), sees_nothing) &&
           goes_alike(oracle_, before, after, from(Phase::Drain)) &&
           goes_alike(oracle_, before, after, from(Phase::Threads));
  }

  Puzzle loose_;
  OrderSearch& search_;
  Oracle& oracle_;
  std::map<std::pair<OpCode, bool>, bool> of_drain_;
};

// Places in the log.
struct Alone {
  std::vector<std::size_t> of_threads;
  std::vector<std::size_t> of_drain;
  std::vector<std::size_t> with_no_result;
};

SearchResult explain_each(Puzzle puzzle, const Alone& alone, Readers& readers,
                          OrderSearch& search) {
  for (const std::size_t place : alone.of_threads) puzzle.duties[place] = Duty::Optional;
  for (const std::size_t place : alone.with_no_result) puzzle.duties[place] = Duty::LeftOut;
  // The drain's see no old value, so one order must do for them all: the one that memory ended in.
  SearchResult result = search.find(puzzle);
  for (const std::size_t place : alone.of_drain) puzzle.duties[place] = Duty::Optional;
  for (const std::size_t place : alone.of_threads) {
    if (result != SearchResult::Found) break;
    puzzle.duties[place] = Duty::Required;
    result = search.find(puzzle);
    puzzle.duties[place] = Duty::Optional;
  }
  for (const std::size_t place : alone.with_no_result) {
    if (result != SearchResult::Found) break;
    readers.require_no_change(puzzle, place);
    result = search.find(puzzle);
    puzzle.duties[place] = Duty::LeftOut;
  }
  return result;
}

}  // namespace

SearchResult explain_readers_alone(const Puzzle& puzzle, OrderSearch& search, Oracle& oracle) {
  constexpr std::size_t kMostInDoubt = 8;
  Readers readers(puzzle, search, oracle);
  Alone alone;
  std::vector<std::size_t> in_doubt;
  for (std::size_t place = 0; place < puzzle.log.size(); ++place) {
    const LoggedCall& call = puzzle.log[place];
    if (call.phase == Phase::Setup || puzzle.duties[place] != Duty::Required) continue;
    if (readers.may_have_changed_nothing(place)) {
      (call.phase == Phase::Threads ? alone.of_threads : alone.of_drain).push_back(place);
    } else if (call.result.empty() && call.phase == Phase::Threads) {
      in_doubt.push_back(place);
    }
  }
  SearchResult result = explain_each(puzzle, alone, readers, search);
  if (result != SearchResult::None) return result;

  std::erase_if(in_doubt, [&](std::size_t place) { return !readers.can_change_nothing(place); });
  if (in_doubt.size() > kMostInDoubt) return SearchResult::OverBudget;
  // The empty subset comes last, to leave its obstacle in the search.
  for (std::uint32_t subset = 1U << in_doubt.size();
       result == SearchResult::None && subset-- > 0;) {
    alone.with_no_result.clear();
    for (std::size_t bit = 0; bit < in_doubt.size(); ++bit) {
      if ((subset >> bit & 1) != 0) alone.with_no_result.push_back(in_doubt[bit]);
    }
    result = explain_each(puzzle, alone, readers, search);
  }
  return result;
}

}  // namespace refrace
