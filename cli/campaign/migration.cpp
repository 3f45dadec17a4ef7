#include "cli/campaign/migration.hpp"

#include <algorithm>

#include "cli/campaign/regressions.hpp"
#include "report/older_signatures.hpp"

namespace refrace {
namespace {

NightMark mark_of(Night night, const std::vector<Run>& runs) {
  const auto run = std::ranges::find(runs, night, &Run::night);
  return run == runs.end() ? NightMark{.night = night} : run->mark();
}

// It kept the last four nights on which it failed, and those on which it had ceased to. So a spell
// after a fix may have begun earlier than can be told.
Spell spell_of(const Json& record, const std::vector<Run>& runs) {
  const auto failed = record.at("failed").get<std::set<Night>>();
  auto passed = record.at("passed").get<std::set<Night>>();
  const Night last_failed = failed.empty() ? 0 : *failed.rbegin();
  Spell spell;
  if (record.at("unsettled").empty()) {
    spell.fixed = mark_of(passed.empty() ? last_failed : *passed.rbegin(), runs);
  }
  passed.erase(passed.lower_bound(last_failed), passed.end());
  if (passed.empty()) {
    spell.first_bad = mark_of(record.at("first_night"), runs);
    if (spell.first_bad.time == 0) spell.first_bad.time = record.at("first_seen");
    spell.last_good = precedent_of(runs, {.name = record.at("target")}, spell.first_bad).last_good;
  } else {
    spell.first_bad = mark_of(*failed.upper_bound(*passed.rbegin()), runs);
    spell.last_good = mark_of(*passed.rbegin(), runs);
  }
  return spell;
}

}  // namespace

Run run_of_version_1(Json record, const std::vector<Run>& earlier) {
  record.update({{"commit", ""}, {"modified", false}, {"label", ""}});
  std::vector<std::vector<BenchChange>> above_baseline;
  for (Json& target : record.at("targets")) {
    above_baseline.push_back(target.at("regressions"));
    target.update({{"build", 0},
                   {"gate", "not run"},
                   {"regressions", Json::array()},
                   {"gains", Json::array()},
                   {"doubtful_gains", Json::array()}});
  }
  auto run = record.get<Run>();
  for (std::size_t i = 0; i < run.targets.size(); ++i) {
    TargetRecord& target = run.targets[i];
    if (target.measurements.empty() || !target.problem.empty()) continue;
    const std::optional<PastNight> last = last_gated(earlier, target.name, run.night);
    target.gate = last || !above_baseline[i].empty() ? Gate::Compared : Gate::NewBaseline;
    target.regressions = track_regressions(last, above_baseline[i], run.mark());
  }
  return run;
}

FindingRecord finding_of_version_1(Json record, const std::vector<Run>& runs) {
  const auto failed = record.at("failed").get<std::set<Night>>();
  record["last_failed"] = failed.empty() ? 0 : *failed.rbegin();
  record["signature"] = in_present_words(record.at("signature").get<std::string>());
  record["spell"] = spell_of(record, runs);
  // Until a night has looked into its cause, it stays with those that it was shown with.
  record["came_with_a_change"] = false;
  record["cause"] = Cause{.parts = record.at("parts"), .clues = record.at("clues")};
  return record.get<FindingRecord>();
}

}  // namespace refrace
