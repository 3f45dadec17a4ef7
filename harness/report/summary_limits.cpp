// The part of a summary that says what the search could not have found.
#include <fmt/format.h>

#include <algorithm>

#include "memory/weak_memory.hpp"
#include "report/summary.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {

std::vector<std::string> print_unchecked(const Summary& summary) {
  const Statistics& statistics = summary.statistics;
  std::vector<std::string> gaps;
  const auto histories = [&](std::uint64_t count, const char* of_one, const char* of_several) {
    if (count == 0) return;
    gaps.push_back(count == 1 ? fmt::format("1 history {}", of_one)
                              : fmt::format("{} histories {}", with_commas(count), of_several));
  };
  const auto executions = [&](std::uint64_t count, const std::string& what) {
    if (count != 0) gaps.push_back(counted(count, "execution") + " " + what);
  };
  histories(statistics.stale_histories,
            "had a stale load, so its results were not compared with the model",
            "had a stale load, so their results were not compared with the model");
  histories(statistics.unchecked_histories, "was too large for the model",
            "were too large for the model");
  executions(statistics.forsaken_waits, "ended in a wait that no call of its `wake` could end");
  executions(summary.blind_executions,
             "entered unseen code, and from there on had no race check and no stale loads");
  executions(statistics.with_too_many_threads,
             fmt::format("had no stale loads: weak memory is modelled for at most {} threads",
                         WeakMemory::kThreads - 1));
  executions(statistics.with_too_many_locations,
             fmt::format("had no stale loads past {} atomic locations or locks",
                         WeakMemory::kMostLocations));
  executions(
      statistics.with_too_many_writes,
      fmt::format("could have read a value from before a location's last {} writes", kWritesKept));
  executions(statistics.excused,
             "failed an assertion after a timeout of a second or more had fired early, which is no "
             "finding");
  executions(statistics.too_large, "took too much of the heap, and ended there");
  return gaps;
}

std::vector<std::string> all_notes(const Summary& summary) {
  std::vector<std::string> notes = summary.notes;
  if (const std::uint64_t races = summary.statistics.speculative_races; races != 0) {
    notes.push_back(counted(races, "race") +
                    " with a read on one side, of neither an Item nor a Payload, went unreported: "
                    "the adapter has `speculative_reads`");
  }
  if (!summary.x86_place.empty()) {
    notes.push_back(
        "this verdict holds only for x86, by whose rules assembly, volatile accesses and compiler "
        "barriers were judged, as at " +
        summary.x86_place);
  }
  return notes;
}

std::vector<std::string> limits_of(const Summary& summary) {
  const auto ran = [&](const char* profile) {
    return summary.executions_by_profile.contains(profile);
  };
  const bool scheduled = summary.free_threads == 0;
  std::vector<std::string> limits;
  if (summary.generated_programs) {
    limits.emplace_back(
        scheduled ? "a sample of programs, with up to 4 threads and no lasting retain cycle"
                  : "a sample of programs, with no lasting retain cycle");
  }
  if (!summary.tests.empty() && !summary.completeness) limits.emplace_back("a sample of schedules");
  const auto has = [&](const char* name) {
    return std::ranges::count(summary.capabilities, name) != 0;
  };
  if (summary.generated_programs && !has("operations") && !has("slot") && !has("weak-slot") &&
      !has("associations")) {
    limits.emplace_back("no race with an object's maker");
  }
  if (summary.generated_programs && has("operations")) {
    limits.emplace_back("no state that takes over 1,100 calls of one operation");
  }
  if (has("operations") && !has("reference")) limits.emplace_back("no bug that one thread has too");
  if (!ran("full"))
    limits.emplace_back(ran("race") ? "races only as ThreadSanitizer sees them" : "no race check");
  if (ran("full") && !ran("race")) limits.emplace_back("no races inside the C and C++ libraries");
  if (!ran("full") && !ran("memory")) limits.emplace_back("no AddressSanitizer");
  if (!summary.completeness) {
    limits.emplace_back(summary.statistics.weak_executions == 0
                            ? "no weak memory"
                            : "weak memory within one order of execution");
  }
  if (!scheduled || !summary.liberties.early_timeouts) limits.emplace_back("no early timeouts");
  if (!scheduled || !summary.liberties.spurious_wakeups)
    limits.emplace_back("no spurious wake-ups");
  limits.emplace_back("leaks and reuse of heap blocks only");
  return limits;
}

}  // namespace refrace
