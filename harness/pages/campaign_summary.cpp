#include "pages/campaign_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "text/numbers.hpp"

namespace refrace {

std::string_view name_of(Standing standing) {
  constexpr std::array<std::string_view, 4> kNames = {"new", "returned", "known", "fixed"};
  return kNames.at(static_cast<std::size_t>(standing));
}

std::string_view label_of(const TrackedFinding& finding) {
  return finding.accepted && finding.standing != Standing::Fixed ? "accepted"
                                                                 : name_of(finding.standing);
}

std::vector<Problem> problems_of(const CampaignSummary& summary) {
  std::vector<Problem> problems;
  for (const TargetSummary& target : summary.targets) {
    if (!target.problem.empty()) problems.push_back({target.name, target.problem});
  }
  for (const std::string& cause : summary.problems) problems.push_back({"", cause});
  if (problems.empty() && std::ranges::none_of(summary.targets, &TargetSummary::executions)) {
    problems.push_back({"", "nothing was executed"});
  }
  return problems;
}

std::vector<std::string> notes_of(const CampaignSummary& summary) {
  std::vector<std::string> notes = summary.notes;
  for (const TargetSummary& target : summary.targets) {
    for (const std::string& note : target.notes) notes.push_back(target.name + ": " + note);
  }
  return notes;
}

bool passes(const CampaignSummary& summary) {
  return std::ranges::none_of(summary.findings, &TrackedFinding::fails) &&
         summary.regressions.empty() && problems_of(summary).empty();
}

std::string print_verdict(const CampaignSummary& summary) {
  std::vector<std::string> parts;
  const auto mention = [&](std::size_t count, std::string_view noun) {
    if (count != 0) parts.push_back(counted(count, noun));
  };
  const auto mention_findings = [&](std::string_view label) {
    mention(std::ranges::count(summary.findings, label, label_of),
            fmt::format("{} finding", label));
  };
  for (const char* label : {"new", "returned", "known"}) mention_findings(label);
  mention(problems_of(summary).size(), "problem");
  mention(summary.regressions.size(), "benchmark regression");
  if (parts.empty()) return summary.findings.empty() ? "nothing found" : "nothing new found";
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<const TrackedFinding*> in_reading_order(const CampaignSummary& summary) {
  std::vector<const TrackedFinding*> findings;
  findings.reserve(summary.findings.size());
  for (const TrackedFinding& finding : summary.findings) findings.push_back(&finding);
  std::ranges::sort(findings, {}, [](const TrackedFinding* finding) {
    return std::tuple(!finding->fails(), finding->standing, std::string_view(finding->target),
                      std::string_view(finding->signature), finding);
  });
  return findings;
}

std::string print_extent(const CampaignSummary& summary) {
  std::uint64_t executions = 0;
  double seconds = 0;
  for (const TargetSummary& target : summary.targets) {
    executions += target.executions;
    seconds += target.seconds;
  }
  return fmt::format("Night {}, ended {}: {} of {} in {}{}.", summary.nights,
                     print_minute(summary.time), counted(executions, "execution"),
                     counted(summary.targets.size(), "target"), print_duration(seconds),
                     summary.shards > 1 ? " over " + counted(summary.shards, "shard") : "");
}

std::string print_change(const BenchChange& change) {
  const auto& [target, operation, measure, before, after] = change;
  return fmt::format("{} went from {} to {}{}", measure, print_number(before), print_number(after),
                     before > 0 ? " (" + print_growth(before, after) + ")" : "");
}

}  // namespace refrace
