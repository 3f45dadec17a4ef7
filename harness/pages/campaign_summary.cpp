#include "pages/campaign_summary.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace refrace {

std::string_view name_of(Standing standing) {
  constexpr std::array<std::string_view, 4> kNames = {"new", "returned", "known", "fixed"};
  return kNames.at(static_cast<std::size_t>(standing));
}

std::string_view label_of(const TrackedFinding& finding) {
  return finding.accepted && finding.standing != Standing::Fixed ? "accepted"
                                                                 : name_of(finding.standing);
}

std::string_view gate_label(const TargetSummary& target, const CampaignSummary& summary) {
  constexpr std::array<std::string_view, 3> kLabels = {"not run", "new baseline", "passed"};
  if (!target.tests.empty()) return "none";
  return has_regressed(target, summary) ? "regressed"
                                        : kLabels.at(static_cast<std::size_t>(target.gate));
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
         std::ranges::none_of(summary.regressions, &TrackedRegression::fails) &&
         problems_of(summary).empty();
}

bool has_regressed(const TargetSummary& target, const CampaignSummary& summary) {
  return std::ranges::any_of(summary.regressions, [&](const TrackedRegression& regression) {
    return regression.fails() && regression.target == target.name;
  });
}

bool ended_tonight(const Spell& spell, const CampaignSummary& summary) {
  return spell.fixed && spell.fixed->night == summary.tonight.night;
}

std::vector<const TrackedFinding*> in_reading_order(const CampaignSummary& summary) {
  std::vector<const TrackedFinding*> findings;
  findings.reserve(summary.findings.size());
  for (const TrackedFinding& finding : summary.findings) findings.push_back(&finding);
  std::ranges::sort(findings, {}, [](const TrackedFinding* finding) {
    return std::tuple(!finding->fails(), finding->standing, std::string_view(finding->target),
                      std::string_view(finding->view.test), std::string_view(finding->signature),
                      finding);
  });
  return findings;
}

std::vector<const TrackedRegression*> regressions_in_reading_order(const CampaignSummary& summary) {
  std::vector<const TrackedRegression*> regressions;
  regressions.reserve(summary.regressions.size());
  for (const TrackedRegression& one : summary.regressions) regressions.push_back(&one);
  std::ranges::sort(regressions, {}, [](const TrackedRegression* one) {
    return std::tuple(one->standing, -std::int64_t{one->spell.first_bad.night},
                      std::string_view(one->target), std::string_view(one->id), one);
  });
  return regressions;
}

}  // namespace refrace
