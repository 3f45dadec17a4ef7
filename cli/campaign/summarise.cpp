#include "cli/campaign/summarise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/campaign/coverage.hpp"
#include "cli/campaign/finding_groups.hpp"

namespace refrace {
namespace {

constexpr Night kNightsShownAsFixed = 30;

// What the current runs have in common about one target.
struct Tonight {
  Night night = 0;
  std::vector<KnownFinding> accepted;
};

void add_once(std::vector<std::string>& texts, const std::string& text) {
  if (std::ranges::count(texts, text) == 0) texts.push_back(text);
}

std::string name_of(const Run& run) {
  return run.shards == 1 ? fmt::format("night {}", run.night)
                         : fmt::format("shard {}/{} of night {}", run.shard, run.shards, run.night);
}

bool is_long_fixed(const Spell& spell, Night tonight) {
  return spell.fixed && spell.fixed->night + kNightsShownAsFixed <= tonight;
}

// Every shard runs the gate.
void add_gate(CampaignSummary& summary, const TargetRecord& record, Night night) {
  for (const TrackedRegression& regression : record.regressions) {
    if (is_long_fixed(regression.spell, night)) continue;
    const auto same = std::ranges::find_if(summary.regressions, [&](const auto& other) {
      return other.target == regression.target && other.id == regression.id;
    });
    if (same == summary.regressions.end()) {
      summary.regressions.push_back(regression);
    } else if (!same->fails() && regression.fails()) {
      *same = regression;
    }
  }
  if (!record.gains.empty() &&
      std::ranges::count(summary.gains, record.name, &BenchGain::target) == 0) {
    summary.gains.push_back({record.name, record.gains});
  }
}

void add_target(CampaignSummary& summary, const TargetRecord& record) {
  auto target = std::ranges::find(summary.targets, record.name, &TargetSummary::name);
  if (target == summary.targets.end())
    target = summary.targets.insert(target, {.name = record.name});
  if (target->problem.empty()) target->problem = record.problem;
  target->seconds += record.seconds;
  target->executions += record.executions;
  for (const std::string& note : record.notes) add_once(target->notes, note);
  if (target->tests.empty()) target->tests = record.tests;
  target->gate = std::max(target->gate, record.gate);
}

void add_run(CampaignSummary& summary, const Run& run) {
  summary.time = std::max(summary.time, run.time);
  if (run.night > summary.nights) summary.tonight = run.mark();
  summary.tonight.time = summary.time;
  summary.nights = std::max(summary.nights, run.night);
  summary.shards = std::max(summary.shards, run.shards);
  for (const TargetRecord& record : run.targets) {
    add_target(summary, record);
    add_gate(summary, record, run.night);
  }
  for (const std::string& note : run.notes) add_once(summary.notes, note);
  if (!run.refusal.empty()) {
    summary.problems.push_back(name_of(run) + " did not start: " + run.refusal);
  } else if (run.state == Run::State::Interrupted) {
    summary.problems.push_back(name_of(run) + " was interrupted before its time was up");
  } else if (run.state != Run::State::Finished) {
    summary.problems.push_back(name_of(run) + " has not ended: it was killed, or is still running");
  }
}

std::vector<BenchNight> benchmarks_of(const std::vector<Run>& runs) {
  std::map<Night, BenchNight> by_night;
  for (const Run& run : runs) {
    for (const TargetRecord& target : run.targets) {
      if (target.measurements.empty()) continue;
      BenchNight& night = by_night[run.night];
      if (std::ranges::count(night.measurements, target.name, &BenchMeasurement::target) != 0)
        continue;
      if (run.time >= night.mark.time) night.mark = run.mark();
      night.measurements.insert(night.measurements.end(), target.measurements.begin(),
                                target.measurements.end());
    }
  }
  std::vector<BenchNight> nights;
  nights.reserve(by_night.size());
  for (auto& [number, night] : by_night) nights.push_back(std::move(night));
  return nights;
}

// A bug is as old as its oldest signature.
TrackedFinding join(const Folder& folder, const std::vector<const FindingRecord*>& group,
                    Night night) {
  const FindingRecord& lead = *group.front();
  TrackedFinding finding{.id = lead.id,
                         .target = lead.target,
                         .signature = lead.signature,
                         .first_seen = lead.first_seen,
                         .spell = lead.spell,
                         .reproducer = reproducer_path(folder, lead),
                         .view = lead.story};
  for (const FindingRecord* found : group) {
    finding.standing = std::max(finding.standing, found->standing_on(night));
    finding.first_seen = std::min(finding.first_seen, found->first_seen);
    finding.last_seen = std::max(finding.last_seen, found->last_seen);
    if (found->spell.first_bad.night < finding.spell.first_bad.night) finding.spell = found->spell;
    if (found == &lead) continue;
    finding.also_seen_as.push_back({found->signature, reproducer_path(folder, *found)});
  }
  return finding;
}

// Signatures are accepted one by one, and then joined. So a wrong guess that two are one bug never
// lets the second pass with the first.
void add_findings(CampaignSummary& summary, const std::string& target, const Folder& folder,
                  const std::vector<FindingRecord>& finding_records, const Tonight& tonight) {
  using Verdict = std::pair<Night, std::optional<std::string>>;  // when fixed; why accepted
  std::map<Verdict, std::vector<const FindingRecord*>> alike;
  for (const FindingRecord& found : finding_records) {
    if (found.target != target || is_long_fixed(found.spell, tonight.night)) continue;
    const auto known = std::ranges::find_if(tonight.accepted, [&](const KnownFinding& entry) {
      return entry.matches(found.signature);
    });
    const bool is_accepted = !found.is_fixed() && known != tonight.accepted.end();
    alike[{found.fixed_on(), is_accepted ? std::optional(known->reason) : std::nullopt}].push_back(
        &found);
  }
  for (const auto& [verdict, members] : alike) {
    for (const std::vector<const FindingRecord*>& group : group_by_bug(members)) {
      summary.findings.push_back(join(folder, group, tonight.night));
      summary.findings.back().accepted = verdict.second;
    }
  }
}

// Nothing has shown that they are fixed.
void add_findings_of_absent_targets(CampaignSummary& summary, const Folder& folder,
                                    std::vector<FindingRecord> finding_records,
                                    const Tonight& tonight) {
  std::erase_if(finding_records, [&](const FindingRecord& found) {
    return found.is_fixed() ||
           std::ranges::count(summary.targets, found.target, &TargetSummary::name) != 0;
  });
  std::set<std::string> absent;
  for (const FindingRecord& found : finding_records) absent.insert(found.target);
  for (const std::string& target : absent) {
    add_findings(summary, target, folder, finding_records, tonight);
    summary.notes.push_back(
        fmt::format("{} was not run, so its findings stand. If it is gone, delete findings/{}",
                    target, file_name_for(target)));
  }
}

void note_needless_acceptances(CampaignSummary& summary,
                               const std::vector<FindingRecord>& finding_records,
                               const std::map<std::string, Tonight>& tonights) {
  std::set<std::string> notes;
  std::set<std::string> places;
  for (const auto& [name, tonight] : tonights) {
    for (const KnownFinding& known : tonight.accepted) {
      const auto is_it = [&](const FindingRecord& found) {
        return !found.is_fixed() && known.matches(found.signature);
      };
      if (!places.insert(known.place).second || std::ranges::any_of(finding_records, is_it))
        continue;
      notes.insert(known.place + ": no such finding fails");
    }
  }
  summary.notes.insert(summary.notes.end(), notes.begin(), notes.end());
}

void add_unrecorded(CampaignSummary& summary, const Folder& folder,
                    const StoredFindings& findings) {
  const auto name = [&](const fs::path& file) {
    return file.lexically_relative(folder.path()).string();
  };
  for (const auto& [record, cause] : findings.unreadable) {
    summary.problems.push_back(
        fmt::format("{} cannot be read, and its finding may still fail: {}. Restore it, or delete "
                    "it and its .ops file",
                    name(record), cause));
  }
  for (const fs::path& file : findings.lone_reproducers) {
    if (findings.unreadable.contains(record_path(file))) continue;
    summary.problems.push_back(name(file) +
                               " has no record, and may still fail. A night that can run it will "
                               "tell. If none can, delete it");
  }
}

}  // namespace

CampaignSummary summarise(const Folder& folder, std::vector<Run> runs,
                          const StoredFindings& findings) {
  const std::vector<FindingRecord>& finding_records = findings.records;
  std::ranges::sort(runs, {}, &Run::id);
  CampaignSummary summary{.folder = folder.path()};
  std::map<std::string, Tonight> tonights;
  std::vector<KnownFinding> accepted_by_any;
  for (const Run& run : runs) {
    summary.history.push_back(run.mark());
    if (run.superseded) continue;
    add_run(summary, run);
    std::ranges::copy(run.accepted, std::back_inserter(accepted_by_any));
    for (const TargetRecord& target : run.targets) {
      Tonight& tonight = tonights[target.name];
      tonight.night = std::max(tonight.night, run.night);
      std::ranges::copy(run.accepted, std::back_inserter(tonight.accepted));
    }
  }
  for (TargetSummary& target : summary.targets) {
    target.corpus_entries = folder.list(folder.corpora() / file_name_for(target.name)).size();
    target.coverage = coverage_of(target.name, runs);
    add_findings(summary, target.name, folder, finding_records, tonights[target.name]);
  }
  add_findings_of_absent_targets(summary, folder, finding_records,
                                 {summary.nights, accepted_by_any});
  add_unrecorded(summary, folder, findings);
  summary.benchmarks = benchmarks_of(runs);
  note_needless_acceptances(summary, finding_records, tonights);
  return summary;
}

void note_missing_shards(CampaignSummary& summary, const std::vector<Run>& runs) {
  std::map<std::pair<Night, std::uint32_t>, std::set<std::uint32_t>> present;
  for (const Run& run : runs) {
    if (!run.superseded) present[{run.night, run.shards}].insert(run.shard);
  }
  for (const auto& [of, shards] : present) {
    std::vector<std::uint32_t> missing;
    for (std::uint32_t shard = 1; shard <= of.second; ++shard) {
      if (!shards.contains(shard)) missing.push_back(shard);
    }
    if (missing.empty()) continue;
    summary.notes.push_back(fmt::format("of the {} shards of night {}, this report lacks {}",
                                        of.second, of.first, fmt::join(missing, ", ")));
  }
}

}  // namespace refrace
