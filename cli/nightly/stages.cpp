#include "cli/nightly/stages.hpp"

#include <algorithm>

#include "cli/campaign.hpp"
#include "cli/errors.hpp"
#include "cli/hand_over.hpp"
#include "cli/triage.hpp"

namespace refrace {
namespace {

void search_for_casebook(Contender& contender, SearchOptions options, const Budget& budget,
                         Plan plan, const Casebook::Confirm& confirm) {
  options.seconds = budget.seconds;
  options.executions = budget.executions;
  options.jobs = 1;
  options.accepted.clear();
  plan.saves_reproducers = false;
  plan.confirm = [&](Subject&, Finding found) {
    contender.casebook().follow_up(found, confirm);
    return found;
  };
  const Summary summary = search(contender.subject(), options, plan);
  TargetRecord& record = contender.record();
  record.seconds += summary.seconds;
  record.executions += summary.statistics.executions;
  for (const std::string& note : summary.notes) {
    if (std::ranges::count(record.notes, note) == 0) record.notes.push_back(note);
  }
  if (!summary.no_verdict.empty()) throw NoVerdict(summary.no_verdict);
}

}  // namespace

void try_out(Contender& contender, const SearchOptions& options) {
  constexpr std::uint64_t kExecutions = 600;
  Plan plan{.executions_per_turn = kExecutions / 2};
  plan.orders.job.assign("fuzz");
  search_for_casebook(contender, options, {.executions = kExecutions}, plan, {});
}

void stress(Contender& contender, const SearchOptions& options, const Budget& budget) {
  HandOver hand_over(options.without, !options.no_weak_memory);
  Plan plan = stress_plan(kDefaultStressThreads);
  plan.keep_going = true;
  plan.examine = std::bind_front(&HandOver::examine, &hand_over);
  search_for_casebook(contender, options, budget, plan, [&](Finding found) {
    Finding small = hand_over.confirm(contender.subject(), std::move(found));
    if (!small.confirmed) return small;
    // The stacks of a hang under stress would give it a signature that no replay has.
    const OpsFile& file = small.observed.file;
    return replay(contender.subject(), file, profile_named(file.profile)).value_or(small);
  });
}

}  // namespace refrace
