#include "cli/campaign/publish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/accept_list.hpp"
#include "pages/renderers.hpp"
#include "report/text_report.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

std::string row(std::string_view label, std::string_view text) {
  return wrapped(clipped(text, 4 * kColumns), fmt::format("  {:<11}", label));
}

std::string print_target(const TargetSummary& target) {
  std::string text = "\n" + clipped(target.name, kColumns) + "\n";
  if (!target.problem.empty())
    text += row("no verdict", target.problem.substr(0, target.problem.find('\n')));
  std::vector<std::string> features;
  for (const auto& [profile, points] : target.coverage) {
    if (!points.empty()) features.push_back(with_commas(points.back().features) + " " + profile);
  }
  if (target.executions != 0) {
    text +=
        row("searched", fmt::format("{:.0f} s, {} executions; corpus of {}; features: {}",
                                    target.seconds, with_commas(target.executions),
                                    with_commas(target.corpus_entries), fmt::join(features, ", ")));
  }
  for (const std::string& note : target.notes) text += row("note", note);
  return text;
}

std::string print_listed(const TrackedFinding& finding) {
  std::string text = row(label_of(finding), finding.target + ": " + finding.signature);
  if (finding.accepted) text += row("", "because " + *finding.accepted);
  for (const auto& other : finding.also_seen_as) text += row("", "also " + other.signature);
  if (finding.fails())
    text += fmt::format("{:13}refrace replay {}\n", "", shell_word(finding.reproducer));
  return text;
}

std::string print_campaign(const CampaignSummary& summary, const Folder& folder) {
  std::string text = wrapped(fmt::format("night {}: {}", summary.nights, print_verdict(summary)));
  for (const TrackedFinding* finding : in_reading_order(summary)) text += print_listed(*finding);
  for (const TrackedRegression& tracked : summary.regressions) {
    const BenchChange& slower = tracked.changes.front();
    text += row("regression",
                fmt::format("{}: {}: {}", slower.target, slower.operation, print_change(slower)));
  }
  for (const std::string& problem : summary.problems) text += row("problem", problem);
  for (const std::string& note : summary.notes) text += row("note", note);
  for (const TargetSummary& target : summary.targets) text += print_target(target);
  return text + fmt::format("\nReport\n  {}\n", (folder.path() / kHtmlPage).string());
}

// A log is read where there is no browser, and what is news must be whole in it.
void print_news(const CampaignSummary& summary) {
  std::set<std::string> signatures;
  for (const TrackedFinding* finding : in_reading_order(summary)) {
    if (!finding->fails()) continue;
    signatures.insert(finding->signature);
    for (const auto& other : finding->also_seen_as) signatures.insert(other.signature);
    if (finding->standing == Standing::Known) continue;
    print_result_text("\n\n");
    print_report(print_view(finding->view, finding->target, finding->reproducer), Tone::Bad);
  }
  if (!signatures.empty())
    print_aside("\n" + how_to_accept({signatures.begin(), signatures.end()}));
}

}  // namespace

void write_report(const CampaignSummary& summary, const Folder& folder) {
  try {
    folder.write(folder.path() / kHtmlPage, render_html(summary));
    folder.write(folder.path() / kJunitPage, render_junit(summary));
    folder.write(folder.path() / kJsonPage, render_json(summary));
    folder.write(folder.path() / kMarkdownPage, render_markdown(summary));
  } catch (const CannotSave&) {
    // Else its files could disagree.
    folder.withdraw_report();
    throw;
  }
}

int publish(const CampaignSummary& summary, const Folder& folder, bool json) {
  if (json) {
    print_result_text(render_json(summary));
  } else {
    print_report(print_campaign(summary, folder), passes(summary) ? Tone::Good : Tone::Bad);
    print_news(summary);
  }
  write_report(summary, folder);
  if (std::ranges::any_of(summary.findings, &TrackedFinding::fails) ||
      !summary.regressions.empty()) {
    return kFound;
  }
  return passes(summary) ? kNothingFound : kNoVerdict;
}

}  // namespace refrace
