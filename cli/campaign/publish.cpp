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
#include "text/numbers.hpp"

namespace refrace {
namespace {

std::string row(std::string_view label, std::string_view text) {
  return wrapped(clipped(text, 4 * kColumns), fmt::format("  {:<11}", label));
}

// It is never wrapped, so that it can be copied.
std::string command_row(const std::string& command) {
  return fmt::format("{:13}{}\n", "", command);
}

std::string print_target(const TargetSummary& target) {
  std::string text = "\n" + clipped(target.name, kColumns) + "\n";
  if (!target.problem.empty())
    text += row("no verdict", target.problem.substr(0, target.problem.find('\n')));
  std::vector<std::string> features;
  for (const auto& [profile, points] : target.coverage) {
    if (!points.empty()) features.push_back(with_commas(points.back().features) + " " + profile);
  }
  if (!target.tests.empty()) {
    text += row("searched", fmt::format("{:.0f} s, {} of {}", target.seconds,
                                        counted(target.executions, "execution"),
                                        counted(target.tests.size(), "test")));
  } else if (target.executions != 0) {
    text +=
        row("searched", fmt::format("{:.0f} s, {} executions; corpus of {}; features: {}",
                                    target.seconds, with_commas(target.executions),
                                    with_commas(target.corpus_entries), fmt::join(features, ", ")));
  }
  for (const std::string& note : target.notes) text += row("note", note);
  return text;
}

std::string print_history(const Spell& spell, bool in_full) {
  std::string text = row("", in_full ? print_spell(spell) : print_since(spell));
  const std::string command = log_command(spell);
  return in_full && !command.empty() && !spell.fixed ? text + command_row(command) : text;
}

std::string print_listed(const TrackedFinding& finding, const CampaignSummary& summary) {
  std::string text = row(label_of(finding), finding.target + ": " + print_name(finding));
  if (finding.accepted) text += row("", "because " + *finding.accepted);
  for (const auto& other : finding.also_seen_as) text += row("", "also " + other.signature);
  text += print_history(finding.spell, finding.fails() || ended_tonight(finding.spell, summary));
  if (finding.fails()) text += command_row("refrace replay " + shell_word(finding.reproducer));
  return text;
}

std::string print_listed(const TrackedRegression& regression, const CampaignSummary& summary) {
  constexpr std::size_t kMostChanges = 12;
  std::string text = row(name_of(regression.standing),
                         regression.target + ": benchmark " + print_title(regression.changes));
  for (std::size_t i = 1;
       regression.fails() && i < std::min(regression.changes.size(), kMostChanges); ++i) {
    const BenchChange& change = regression.changes[i];
    text += row("", fmt::format("also {}: {}", change.operation, print_change(change)));
  }
  return text + print_history(regression.spell,
                              regression.fails() || ended_tonight(regression.spell, summary));
}

std::string print_campaign(const CampaignSummary& summary, const Folder& folder) {
  std::string text = wrapped(fmt::format("night {}: {}", summary.nights, print_verdict(summary)));
  if (const std::string revision = print_revision(summary.tonight); !revision.empty()) {
    text += row("tonight", revision);
  }
  for (const bool failing : {true, false}) {
    for (const TrackedFinding* finding : in_reading_order(summary)) {
      if (finding->fails() == failing) text += print_listed(*finding, summary);
    }
    for (const TrackedRegression* regression : regressions_in_reading_order(summary)) {
      if (regression->fails() == failing) text += print_listed(*regression, summary);
    }
  }
  for (const auto& [target, changes] : summary.gains) {
    text += row("gain", target + ": benchmark " + print_title(changes));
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
      std::ranges::any_of(summary.regressions, &TrackedRegression::fails)) {
    return kFound;
  }
  return passes(summary) ? kNothingFound : kNoVerdict;
}

}  // namespace refrace
