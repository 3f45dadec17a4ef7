#include "cli/nightly/searches.hpp"

#include "cli/base/errors.hpp"
#include "cli/search/enough.hpp"
#include "cli/search/search.hpp"
#include "cli/search/stress_triage.hpp"
#include "cli/search/triage.hpp"

namespace refrace {
namespace {

// An ordinary search of one target, whose findings go to its tracker. Throws NoVerdict.
void search_for_tracker(NightTarget& night_target, SearchOptions options, const Budget& budget,
                        SearchPlan plan, const FindingTracker::Confirm& confirm) {
  options.seconds = budget.seconds;
  options.executions = budget.executions;
  options.jobs = 1;
  options.accepted.clear();
  plan.saves_reproducers = false;
  plan.confirm = [&](BuiltTarget&, Finding found) {
    found.confirmed = night_target.tracker().follow_up(found, confirm) != nullptr;
    return found;
  };
  const Summary summary = search(night_target.built(), options, plan);
  TargetRecord& record = night_target.record();
  record.seconds += summary.seconds;
  record.executions += summary.statistics.executions;
  night_target.add_notes(summary);
  if (!summary.no_verdict.empty()) throw NoVerdict(summary.no_verdict);
}

}  // namespace

void try_out(NightTarget& night_target, const SearchOptions& options) {
  constexpr std::uint64_t kFewestTelling = 600;
  // However short the night's time, a target gets all that a verdict takes.
  const std::uint64_t executions = options.time_limit() ? kFewestExecutions : kFewestTelling;
  SearchPlan plan{.executions_per_turn = kFewestTelling / 2};
  plan.request.job.assign("fuzz");
  search_for_tracker(night_target, options, {.executions = executions}, plan, {});
}

void get_second_opinion(NightTarget& night_target, const SearchOptions& options,
                        const Budget& budget) {
  SearchPlan plan{.keep_going = true};
  if (has_second_opinion(night_target.built())) plan.profiles = {Profile::Race};
  plan.request.job.assign("fuzz");
  for (const Corpus::Entry& entry : night_target.corpus().entries())
    plan.programs.push_back(entry.text);
  try {
    search_for_tracker(night_target, options, budget, plan, {});
  } catch (const NoVerdict& error) {
    // A small share may not get past the corpus's simplest programs. The fuzzing's verdict stands.
    night_target.add_notes({.notes = {std::string("no second opinion: ") + error.what()}});
  }
}

void stress(NightTarget& night_target, const SearchOptions& options, const Budget& budget) {
  StressTriage stress_triage(options.excluded(), options.liberties);
  SearchPlan plan = stress_plan(kDefaultStressThreads);
  plan.keep_going = true;
  for (const Profile profile : {Profile::Race, Profile::Memory}) {
    if (night_target.built().allows(profile)) plan.profiles.push_back(profile);
  }
  plan.examine = std::bind_front(&StressTriage::examine, &stress_triage);
  search_for_tracker(night_target, options, budget, plan, [&](Finding found) {
    Finding small = stress_triage.confirm(night_target.built(), std::move(found));
    if (!small.confirmed) return small;
    // The stacks of a hang under stress would give it a signature that no replay has.
    const OpsFile& file = small.observed.file;
    return replay(night_target.built(), file, profile_named(file.profile)).value_or(small);
  });
}

}  // namespace refrace
