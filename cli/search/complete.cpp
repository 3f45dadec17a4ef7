#include "cli/search/complete.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/workers/unseen_notes.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

std::string explain_gap(const Worker& worker) {
  const CompleteSearchState& state = worker.record().complete;
  const ReductionState& reduction = state.reduction;
  const auto has = [&](Gap gap) { return reduction.gaps[static_cast<std::size_t>(gap)]; };
  const auto place = [&](Gap gap) {
    return place_of(worker, reduction.pcs_of_gaps[static_cast<std::size_t>(gap)]);
  };
  if (has(Gap::LongExecution)) {
    return fmt::format(
        "an execution took more than {} acts of synchronisation or {} lines of schedule, the last "
        "at {}. A loop may go round there for as long as another thread is held back. A search "
        "that samples has no such limit",
        with_commas(ReducedPath::kMostMoves), with_commas(kMaxDecisions),
        place(Gap::LongExecution));
  }
  if (has(Gap::ManyThreads)) {
    return fmt::format("more than {} threads ran beside the main one", kMostReducedThreads - 1);
  }
  if (has(Gap::Unrepeatable))
    return "the target ran one schedule in two ways, even in new processes";
  if (has(Gap::OldValues)) {
    return fmt::format("the load at {} could have read a value from before the last {} writes",
                       place(Gap::OldValues), kWritesKept);
  }
  return "";
}

std::string why_incomplete(const Summary& summary, BuiltTarget& built,
                           std::span<Worker* const> workers) {
  if (!summary.findings.empty()) return "it stopped at a finding";
  if (!summary.no_verdict.empty()) return "there is no verdict";
  if (summary.interrupted) return "it was interrupted";
  for (const Worker* worker : workers) {
    if (std::string gap = explain_gap(*worker); !gap.empty()) return gap;
  }
  const Statistics& statistics = summary.statistics;
  if (built.has("prebuilt") || built.has_stock_instrumentation() || summary.blind_executions != 0) {
    return "threads ran code whose accesses refrace cannot see";
  }
  if (statistics.with_too_many_threads + statistics.with_too_many_locations != 0) {
    return "it has too many threads or locations for weak memory. `--no-weak-memory` has no such "
           "limit";
  }
  if (!summary.accepted.empty()) return "the executions that met an accepted finding ended there";
  if (statistics.unchecked_histories + statistics.forsaken_waits + statistics.too_large != 0) {
    return "some executions could not be judged";
  }
  const auto has_finished = [](const Worker* worker) {
    return worker->record().complete.job_is_done;
  };
  return std::ranges::all_of(workers, has_finished) ? "" : "the budget ran out";
}

std::string hottest_place(std::span<Worker* const> workers) {
  const Worker* hottest = nullptr;
  HotSpots::Spot most{};
  for (const Worker* worker : workers) {
    for (const HotSpots::Spot& spot :
         worker->record().complete.reduction.path.hot_spots().spots()) {
      if (spot.branches > most.branches) most = spot, hottest = worker;
    }
  }
  return hottest != nullptr ? place_of(*hottest, most.pc) : "";
}

void describe_model(Completeness& claim, const Summary& summary, const BuiltTarget& built) {
  const Liberties& liberties = summary.liberties;
  std::vector<std::string> disturbances;
  if (liberties.weak_memory) disturbances.emplace_back("spurious failure");
  if (liberties.spurious_wakeups) disturbances.emplace_back("spurious wake-up");
  if (liberties.early_timeouts) disturbances.emplace_back("early timeout, leap of the clock");
  if (built.has("survives_bad_alloc")) disturbances.emplace_back("failed allocation");
  claim.model = {"every order of atomics, locks and calls, with no bound on preemptions",
                 liberties.weak_memory ? "the stale loads of C++20" : "no stale loads",
                 "a freed block is reused at once, or never"};
  if (!disturbances.empty()) {
    claim.model.push_back(
        fmt::format("in an execution at most one of these: {}", fmt::join(disturbances, ", ")));
  }
  if (liberties.weak_memory)
    claim.omits.emplace_back(
        "load buffering, and other outcomes that fit no one order of execution");
  claim.omits.emplace_back("other random numbers and addresses");
  claim.omits.emplace_back("rounds of a loop that leave no trace");
}

void describe_assumptions(Completeness& claim, const Worker& worker) {
  const Record& record = worker.record();
  Completeness own;
  for (const Lessons::Loop& loop : record.complete.reduction.lessons.loops()) {
    if (loop.kind == Lessons::Kind::Work) continue;
    const std::string name = "the loop at " + place_of(worker, loop.pc);
    own.assumed.push_back(name + " does the same whichever round after its first ends it");
    if (loop.kind != Lessons::Kind::Endless) continue;
    own.assumed.push_back(fmt::format("{} never gives up, as it did not in {} steps", name,
                                      with_commas(LoopWatch::kEndlessSteps)));
  }
  if (std::ranges::any_of(record.unseen.met(), [](const CodeRange& range) {
        return range.last_execution != 0 && range.sight == Sight::Plain;
      })) {
    own.assumed.emplace_back("code that is not instrumented shares no memory between threads");
  }
  claim.add(own);
}

}  // namespace

void require_full_profile(SearchOptions& options, const std::string& what) {
  if (!options.profiles.empty() && options.profiles != std::vector{Profile::Full}) {
    throw UsageError(what + " needs the race check of the `full` profile");
  }
  options.profiles = {Profile::Full};
}

Target for_complete_search(Target target) {
  target.is_for_complete_search = true;
  return target;
}

void judge_completeness(Summary& summary, BuiltTarget& built, std::span<Worker* const> workers) {
  // Gap::OldValues counts only those that could matter.
  summary.statistics.with_too_many_writes = 0;
  Completeness claim;
  describe_model(claim, summary, built);
  for (const Worker* worker : workers) describe_assumptions(claim, *worker);
  claim.why_not = why_incomplete(summary, built, workers);
  const bool is_clean = summary.findings.empty() && summary.no_verdict.empty();
  if (is_clean && !claim.is_complete()) claim.largest = hottest_place(workers);
  if (is_clean && !claim.is_complete() && !summary.interrupted) {
    summary.no_verdict = "the search is incomplete: " + claim.why_not;
  }
  summary.completeness = std::move(claim);
}

}  // namespace refrace
