#include <fmt/format.h>

#include <algorithm>

#include "pages/renderers.hpp"
#include "report/text_report.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

// GitHub drops a summary of over 1 MiB. There are six sections.
constexpr std::size_t kLongestSection = 150'000;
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

std::string findings(const CampaignSummary& summary) {
  std::vector<std::string> rows;
  std::vector<std::string> reports;
  for (const TrackedFinding* finding : in_reading_order(summary)) {
    const FindingView& view = finding->view;
    const bool is_news = finding->fails() && finding->standing != Standing::Known;
    rows.push_back(fmt::format(
        "| {0}{1}{0} | {2} | {3} | {4} | {5} |\n", is_news ? "**" : "", label_of(*finding),
        escaped(finding->target), escaped(finding->signature),
        escaped(finding->accepted.value_or(view.cause)), print_day(finding->first_seen)));
    if (!finding->fails()) continue;
    reports.push_back(fenced(print_view(view, finding->target, finding->reproducer)));
  }
  return section(
             "### Findings\n\n| Status | Target | Finding | Cause, or why accepted | First seen |\n"
             "|---|---|---|---|---|",
             rows) +
         section("### Reports\n", reports);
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
  for (const TrackedRegression& tracked : summary.regressions) {
    const BenchChange& regression = tracked.changes.front();
    rows.push_back(fmt::format("| {} | {} | {} |\n", escaped(regression.target),
                               escaped(regression.operation), escaped(print_change(regression))));
  }
  return section("### Benchmark regressions\n\n| Target | Operation | Change |\n|---|---|---|",
                 rows);
}

std::string targets(const CampaignSummary& summary) {
  std::vector<std::string> rows;
  for (const TargetSummary& target : summary.targets) {
    std::vector<std::string> features;
    for (const auto& [profile, points] : target.coverage) {
      if (!points.empty()) features.push_back(with_commas(points.back().features) + " " + profile);
    }
    rows.push_back(fmt::format("| {} | {} | {} | {} | {} |\n", escaped(target.name),
                               with_commas(target.executions), print_duration(target.seconds),
                               with_commas(target.corpus_entries),
                               escaped(fmt::format("{}", fmt::join(features, ", ")))));
  }
  return section(
      "### Targets\n\n| Target | Executions | Time | Corpus | Features |\n|---|--:|--:|--:|---|",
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
  return fmt::format("## refrace {}: {}\n\n{}\n", passes(summary) ? "passed" : "failed",
                     print_verdict(summary), print_extent(summary)) +
         findings(summary) + problems(summary) + regressions(summary) + targets(summary) +
         notes(summary);
}

}  // namespace refrace
