#include <fmt/format.h>

#include <algorithm>

#include "pages/renderers.hpp"
#include "report/text_report.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

// GitHub drops a summary of over 1 MiB. There are eight sections.
constexpr std::size_t kLongestSection = 120'000;
constexpr std::size_t kLongestPhrase = 300;

// On one line. It is never put at the start of one, where more characters have a meaning.
std::string escaped(std::string_view text) {
  constexpr std::string_view kMeaningful = "\\`*_~[]<>&|!#$@:";
  std::string out;
  for (const char c : clipped(printable(text), kLongestPhrase)) {
    const bool starts_link = c == '.' && out.ends_with("www");
    if (starts_link || kMeaningful.find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

// Nothing inside can end a fence that is longer than any of its own runs of backticks.
std::string fenced(std::string_view text) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  return fmt::format("{0}text\n{1}{2}{0}\n\n", std::string(longest + 1, '`'), printable(text),
                     text.ends_with('\n') ? "" : "\n");
}

// Nothing at all if it has no items.
std::string section(std::string_view heading, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string text = fmt::format("\n{}\n", heading);
  std::size_t shown = 0;
  while (shown < items.size() && text.size() + items[shown].size() <= kLongestSection) {
    text += items[shown++];
  }
  if (shown == items.size()) return text;
  return text + fmt::format("\n{} more in index.html.\n", with_commas(items.size() - shown));
}

std::string good_news(const CampaignSummary& summary) {
  std::vector<std::string> items;
  const auto add_fix = [&](const auto& one, const std::string& title) {
    if (!ended_tonight(one.spell, summary)) return;
    items.push_back(fmt::format("- **Fixed** in {}: {} ({})\n", escaped(one.target), escaped(title),
                                print_since(one.spell)));
  };
  for (const TrackedFinding* finding : in_reading_order(summary)) {
    add_fix(*finding, print_name(*finding));
  }
  for (const TrackedRegression* regression : regressions_in_reading_order(summary)) {
    add_fix(*regression, print_title(regression->changes));
  }
  for (const BenchGain& gain : summary.gains) {
    items.push_back(fmt::format("- **Gain** in {}: {}\n", escaped(gain.target),
                                escaped(print_title(gain.changes))));
  }
  return section("### Better tonight\n", items);
}

std::string status_cell(std::string_view label, bool is_news, const Spell& spell) {
  return fmt::format(
      "{0}{1}{0}, {2}", is_news ? "**" : "", label,
      spell.fixed ? "on " + print_night({.night = spell.fixed->night}) : print_since(spell));
}

std::string spell_cells(const Spell& spell) {
  return fmt::format("{} | {}", spell.last_good ? escaped(print_night(*spell.last_good)) : "none",
                     escaped(print_night(spell.first_bad)));
}

std::string findings(const CampaignSummary& summary) {
  std::vector<std::string> rows;
  for (const TrackedFinding* finding : in_reading_order(summary)) {
    const bool is_news = finding->fails() && finding->standing != Standing::Known;
    rows.push_back(fmt::format(
        "| {} | {} | {} | {} | {} |\n", status_cell(label_of(*finding), is_news, finding->spell),
        escaped(finding->target), escaped(print_name(*finding)),
        escaped(finding->accepted.value_or(finding->view.cause)), spell_cells(finding->spell)));
  }
  return section(
      "### Findings\n\n"
      "| Status | Target | Finding | Cause, or why accepted | Last good | First bad |\n"
      "|---|---|---|---|---|---|",
      rows);
}

std::string reports(const CampaignSummary& summary) {
  std::vector<std::string> items;
  for (const TrackedFinding* finding : in_reading_order(summary)) {
    if (!finding->fails()) continue;
    items.push_back(fenced(print_view(finding->view, finding->target, finding->reproducer) + "\n" +
                           spell_lines(finding->spell)));
  }
  for (const TrackedRegression* regression : regressions_in_reading_order(summary)) {
    if (!regression->fails()) continue;
    items.push_back(
        fenced(fmt::format("benchmark regression in {}\n{}\n{}", regression->target,
                           change_lines(regression->changes), spell_lines(regression->spell))));
  }
  return section("### Reports\n", items);
}

std::string problems(const CampaignSummary& summary) {
  std::vector<std::string> items;
  for (const auto& [target, cause] : problems_of(summary)) {
    items.push_back((target.empty() ? "" : "No verdict on " + escaped(target) + ":\n\n") +
                    fenced(cause));
  }
  return section("### Problems\n", items);
}

std::string regressions(const CampaignSummary& summary) {
  std::vector<std::string> rows;
  rows.reserve(summary.regressions.size());
  for (const TrackedRegression* one : regressions_in_reading_order(summary)) {
    rows.push_back(fmt::format(
        "| {} | {} | {} | {} |\n",
        status_cell(name_of(one->standing), one->standing < Standing::Known, one->spell),
        escaped(one->target), escaped(print_title(one->changes)), spell_cells(one->spell)));
  }
  return section(
      "### Benchmark regressions\n\n| Status | Target | Change | Last good | First bad |\n"
      "|---|---|---|---|---|",
      rows);
}

std::string targets(const CampaignSummary& summary) {
  std::vector<std::string> rows;
  for (const TargetSummary& target : summary.targets) {
    std::vector<std::string> features;
    for (const auto& [profile, points] : target.coverage) {
      if (!points.empty()) features.push_back(with_commas(points.back().features) + " " + profile);
    }
    rows.push_back(fmt::format(
        "| {} | {} | {} | {} | {} | {} |\n", escaped(target.name), with_commas(target.executions),
        print_duration(target.seconds), print_corpus(target),
        escaped(fmt::format("{}", fmt::join(features, ", "))), gate_label(target, summary)));
  }
  return section(
      "### Targets\n\n| Target | Executions | Time | Corpus | Features | Benchmarks |\n"
      "|---|--:|--:|--:|---|---|",
      rows);
}

std::string notes(const CampaignSummary& summary) {
  std::vector<std::string> items;
  for (const std::string& note : notes_of(summary)) {
    items.push_back("Note: " + escaped(note) + "\n\n");
  }
  return section("### Notes\n", items);
}

}  // namespace

std::string render_markdown(const CampaignSummary& summary) {
  const std::string revision = print_revision(summary.tonight);
  return fmt::format("## refrace {}: {}\n\n{}{}\n", passes(summary) ? "passed" : "failed",
                     print_verdict(summary), print_extent(summary),
                     revision.empty() ? "" : " Tested: " + escaped(revision) + ".") +
         good_news(summary) + findings(summary) + regressions(summary) + problems(summary) +
         reports(summary) + targets(summary) + notes(summary);
}

}  // namespace refrace
