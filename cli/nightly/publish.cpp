#include "cli/nightly/publish.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/accept_list.hpp"
#include "cli/errors.hpp"
#include "cli/terminal.hpp"
#include "report/layout.hpp"
#include "report/renderers.hpp"
#include "report/text_report.hpp"

namespace refrace {
namespace {

std::string row(std::string_view label, std::string_view text) {
  return wrapped(clipped(text, 4 * kColumns), fmt::format("  {:<11}", label));
}

std::string print_target(const TargetDigest& target) {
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

std::string print_digest(const Digest& digest, const Folder& folder) {
  std::string text = wrapped(fmt::format("night {}: {}", digest.nights, print_verdict(digest)));
  for (const TrackedFinding* finding : in_reading_order(digest)) text += print_listed(*finding);
  for (const BenchRegression& slower : digest.regressions) {
    text += row("regression",
                fmt::format("{}: {}: {}", slower.target, slower.operation, print_change(slower)));
  }
  for (const std::string& problem : digest.problems) text += row("problem", problem);
  for (const std::string& note : digest.notes) text += row("note", note);
  for (const TargetDigest& target : digest.targets) text += print_target(target);
  return text + fmt::format("\nReport\n  {}\n", (folder.path() / kHtmlPage).string());
}

// A log is read where there is no browser, and what is news must be whole in it.
void print_news(const Digest& digest) {
  std::set<std::string> signatures;
  for (const TrackedFinding* finding : in_reading_order(digest)) {
    if (!finding->fails()) continue;
    signatures.insert(finding->signature);
    for (const auto& other : finding->also_seen_as) signatures.insert(other.signature);
    if (finding->standing == Standing::Known) continue;
    print_result_text("\n\n");
    print_report(print_story(finding->story, finding->target, finding->reproducer), Tone::Bad);
  }
  if (!signatures.empty())
    print_aside("\n" + how_to_accept({signatures.begin(), signatures.end()}));
}

}  // namespace

void write_report(const Digest& digest, const Folder& folder) {
  try {
    folder.write(folder.path() / kHtmlPage, render_html(digest));
    folder.write(folder.path() / kJunitPage, render_junit(digest));
    folder.write(folder.path() / kJsonPage, render_json(digest));
    folder.write(folder.path() / kMarkdownPage, render_markdown(digest));
  } catch (const CannotSave&) {
    // Else its files could disagree.
    folder.withdraw_report();
    throw;
  }
}

int publish(const Digest& digest, const Folder& folder, bool json) {
  if (json) {
    print_result_text(render_json(digest));
  } else {
    print_report(print_digest(digest, folder), passes(digest) ? Tone::Good : Tone::Bad);
    print_news(digest);
  }
  write_report(digest, folder);
  if (std::ranges::any_of(digest.findings, &TrackedFinding::fails) || !digest.regressions.empty()) {
    return kFound;
  }
  return passes(digest) ? kNothingFound : kNoVerdict;
}

}  // namespace refrace
