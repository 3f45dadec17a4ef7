#include "cli/nightly/sum_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/nightly/coverage.hpp"
#include "cli/nightly/same_bug.hpp"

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

void add_target(Digest& digest, const TargetRecord& record) {
  auto target = std::ranges::find(digest.targets, record.name, &TargetDigest::name);
  if (target == digest.targets.end()) target = digest.targets.insert(target, {.name = record.name});
  if (target->problem.empty()) target->problem = record.problem;
  target->seconds += record.seconds;
  target->executions += record.executions;
  for (const std::string& note : record.notes) add_once(target->notes, note);
  for (const BenchRegression& regression : record.regressions) {
    // Every shard runs the gate.
    const auto is_it = [&](const BenchRegression& other) {
      return other.target == regression.target && other.operation == regression.operation &&
             other.measure == regression.measure;
    };
    if (std::ranges::none_of(digest.regressions, is_it)) digest.regressions.push_back(regression);
  }
}

void add_run(Digest& digest, const Run& run) {
  digest.time = std::max(digest.time, run.time);
  digest.nights = std::max(digest.nights, run.night);
  digest.shards = std::max(digest.shards, run.shards);
  for (const TargetRecord& record : run.targets) add_target(digest, record);
  for (const std::string& note : run.notes) add_once(digest.notes, note);
  if (!run.refusal.empty()) {
    digest.problems.push_back(name_of(run) + " did not start: " + run.refusal);
  } else if (run.state == Run::State::Interrupted) {
    digest.problems.push_back(name_of(run) + " was interrupted before its time was up");
  } else if (run.state != Run::State::Finished) {
    digest.problems.push_back(name_of(run) + " has not ended: it was killed, or is still running");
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
      night.time = std::max(night.time, run.time);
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
TrackedFinding join(const Folder& folder, const std::vector<const Case*>& group, Night night) {
  const Case& lead = *group.front();
  TrackedFinding finding{.id = lead.id,
                         .target = lead.target,
                         .signature = lead.signature,
                         .first_seen = lead.first_seen,
                         .reproducer = reproducer_path(folder, lead),
                         .story = lead.story};
  for (const Case* found : group) {
    finding.standing = std::max(finding.standing, found->standing_on(night));
    finding.first_seen = std::min(finding.first_seen, found->first_seen);
    finding.last_seen = std::max(finding.last_seen, found->last_seen);
    if (found == &lead) continue;
    finding.also_seen_as.push_back({found->signature, reproducer_path(folder, *found)});
  }
  return finding;
}

// Signatures are accepted one by one, and then joined. So a wrong guess that two are one bug never
// lets the second pass with the first.
void add_findings(Digest& digest, const std::string& target, const Folder& folder,
                  const std::vector<Case>& cases, const Tonight& tonight) {
  using Verdict = std::pair<bool, std::optional<std::string>>;  // fixed; why accepted
  std::map<Verdict, std::vector<const Case*>> alike;
  for (const Case& found : cases) {
    if (found.target != target) continue;
    if (found.is_fixed() && found.last_passed() + kNightsShownAsFixed <= tonight.night) continue;
    const auto known = std::ranges::find_if(tonight.accepted, [&](const KnownFinding& entry) {
      return entry.matches(found.signature);
    });
    const bool is_accepted = !found.is_fixed() && known != tonight.accepted.end();
    alike[{found.is_fixed(), is_accepted ? std::optional(known->reason) : std::nullopt}].push_back(
        &found);
  }
  for (const auto& [verdict, members] : alike) {
    for (const std::vector<const Case*>& group : group_by_bug(members)) {
      digest.findings.push_back(join(folder, group, tonight.night));
      digest.findings.back().accepted = verdict.second;
    }
  }
}

// Nothing has shown that they are fixed.
void add_findings_of_absent_targets(Digest& digest, const Folder& folder, std::vector<Case> cases,
                                    const Tonight& tonight) {
  std::erase_if(cases, [&](const Case& found) {
    return found.is_fixed() ||
           std::ranges::count(digest.targets, found.target, &TargetDigest::name) != 0;
  });
  std::set<std::string> absent;
  for (const Case& found : cases) absent.insert(found.target);
  for (const std::string& target : absent) {
    add_findings(digest, target, folder, cases, tonight);
    digest.notes.push_back(
        fmt::format("{} was not run, so its findings stand. If it is gone, delete findings/{}",
                    target, file_name_for(target)));
  }
}

void note_needless_acceptances(Digest& digest, const std::vector<Case>& cases,
                               const std::map<std::string, Tonight>& tonights) {
  std::set<std::string> notes;
  std::set<std::string> places;
  for (const auto& [name, tonight] : tonights) {
    for (const KnownFinding& known : tonight.accepted) {
      const auto is_it = [&](const Case& found) {
        return !found.is_fixed() && known.matches(found.signature);
      };
      if (!places.insert(known.place).second || std::ranges::any_of(cases, is_it)) continue;
      notes.insert(known.place + ": no such finding fails");
    }
  }
  digest.notes.insert(digest.notes.end(), notes.begin(), notes.end());
}

}  // namespace

Digest sum_up(const Folder& folder, std::vector<Run> runs, const std::vector<Case>& cases) {
  std::ranges::sort(runs, {}, &Run::id);
  Digest digest;
  std::map<std::string, Tonight> tonights;
  std::vector<KnownFinding> accepted_by_any;
  for (const Run& run : runs) {
    if (run.superseded) continue;
    add_run(digest, run);
    std::ranges::copy(run.accepted, std::back_inserter(accepted_by_any));
    for (const TargetRecord& target : run.targets) {
      Tonight& tonight = tonights[target.name];
      tonight.night = std::max(tonight.night, run.night);
      std::ranges::copy(run.accepted, std::back_inserter(tonight.accepted));
    }
  }
  for (TargetDigest& target : digest.targets) {
    target.corpus_entries = folder.list(folder.corpora() / file_name_for(target.name)).size();
    target.coverage = coverage_of(target.name, runs);
    add_findings(digest, target.name, folder, cases, tonights[target.name]);
  }
  add_findings_of_absent_targets(digest, folder, cases, {digest.nights, accepted_by_any});
  for (const fs::path& file : lone_reproducers(folder, cases)) {
    digest.problems.push_back(
        file.lexically_relative(folder.path()).string() +
        " has no record, and may still fail. A night with its target will tell");
  }
  digest.benchmarks = benchmarks_of(runs);
  note_needless_acceptances(digest, cases, tonights);
  return digest;
}

void note_missing_shards(Digest& digest, const std::vector<Run>& runs) {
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
    digest.notes.push_back(fmt::format("of the {} shards of night {}, this report lacks {}",
                                       of.second, of.first, fmt::join(missing, ", ")));
  }
}

}  // namespace refrace
