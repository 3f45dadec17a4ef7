// The phrases that the console and every file of the report have in common.
#include <fmt/format.h>

#include <algorithm>

#include "pages/campaign_summary.hpp"
#include "program/ops_file.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

// Leaves out the empty ones.
std::string joined(std::vector<std::string> parts, std::string_view separator) {
  std::erase(parts, "");
  return fmt::to_string(fmt::join(parts, separator));
}

std::string if_any(std::size_t count, std::string_view noun, const std::string& suffix = "") {
  return count == 0 ? "" : counted(count, noun) + suffix;
}

std::string print_trouble(const CampaignSummary& summary) {
  constexpr Standing kFailing[] = {Standing::New, Standing::Returned, Standing::Known};
  std::vector<std::string> parts;
  for (const Standing standing : kFailing) {
    parts.push_back(if_any(std::ranges::count(summary.findings, name_of(standing), label_of),
                           fmt::format("{} finding", name_of(standing))));
  }
  parts.push_back(if_any(problems_of(summary).size(), "problem"));
  for (const Standing standing : kFailing) {
    parts.push_back(
        if_any(std::ranges::count(summary.regressions, standing, &TrackedRegression::standing),
               fmt::format("{} benchmark regression", name_of(standing))));
  }
  return joined(parts, ", ");
}

std::string short_hash(const NightMark& mark) { return mark.commit.substr(0, 10); }

std::string night_name(const NightMark& mark) {
  return mark.night == 0 ? "an earlier night" : fmt::format("night {}", mark.night);
}

}  // namespace

std::string print_verdict(const CampaignSummary& summary) {
  std::string trouble = print_trouble(summary);
  if (trouble.empty()) trouble = summary.findings.empty() ? "nothing found" : "nothing new found";
  const auto is_fixed = [&](const auto& one) { return ended_tonight(one.spell, summary); };
  const std::string good_news =
      joined({if_any(std::ranges::count_if(summary.findings, is_fixed), "finding", " fixed"),
              if_any(std::ranges::count_if(summary.regressions, is_fixed), "regression", " fixed"),
              if_any(summary.gains.size(), "benchmark gain")},
             ", ");
  return joined({trouble, good_news}, "; ");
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

std::string case_name_of(const TrackedFinding& finding) {
  return finding.view.test == kWholeProgram ? "" : finding.view.test;
}

std::string print_name(const TrackedFinding& finding) {
  return joined({case_name_of(finding), finding.signature}, ": ");
}

std::string print_corpus(const TargetSummary& target) {
  return target.tests.empty() ? with_commas(target.corpus_entries) : "none";
}

std::string print_change(const BenchChange& change) {
  const auto& [target, operation, measure, before, after] = change;
  if (measure == "missing") return "missing, though the baseline has it";
  return fmt::format("{} went from {} to {}{}", measure, print_number(before), print_number(after),
                     before > 0 ? " (" + print_growth(before, after) + ")" : "");
}

std::string print_title(const std::vector<BenchChange>& changes) {
  return fmt::format("{}: {}{}", changes.front().operation, print_change(changes.front()),
                     changes.size() > 1 ? fmt::format(", and {} more", changes.size() - 1) : "");
}

std::string print_revision(const NightMark& mark) {
  std::string commit = mark.commit.empty() ? "" : "commit " + short_hash(mark);
  if (mark.modified) commit = joined({commit, "with uncommitted changes"}, " ");
  return joined({commit, mark.label.empty() ? "" : "label " + mark.label}, ", ");
}

std::string print_night(const NightMark& mark) {
  const std::string details =
      joined({mark.time == 0 ? "" : print_day(mark.time), print_revision(mark)}, ", ");
  return night_name(mark) + (details.empty() ? "" : " (" + details + ")");
}

std::string print_since(const Spell& spell) {
  if (!spell.fixed) return "since " + night_name(spell.first_bad);
  return fmt::format("from {}, fixed on {}", night_name(spell.first_bad), night_name(*spell.fixed));
}

std::string print_spell(const Spell& spell) {
  return joined({spell.fixed ? "fixed on " + print_night(*spell.fixed) : print_since(spell),
                 spell.last_good ? "last good: " + print_night(*spell.last_good) : "",
                 "first bad: " + print_night(spell.first_bad)},
                "; ");
}

std::string log_command(const Spell& spell) {
  if (!spell.last_good) return "";
  const std::string good = short_hash(*spell.last_good);
  const std::string bad = short_hash(spell.first_bad);
  if (good.empty() || bad.empty() || good == bad) return "";
  return "git log " + shell_word(good + ".." + bad);
}

std::string spell_lines(const Spell& spell) {
  const std::string command = log_command(spell);
  return fmt::format("{}{}\n{}", spell.fixed ? "" : "failing ", print_spell(spell),
                     command.empty() ? "" : "  " + command + "\n");
}

std::string change_lines(const std::vector<BenchChange>& changes) {
  std::string text;
  for (const BenchChange& change : changes) {
    text += fmt::format("  {}: {}\n", change.operation, print_change(change));
  }
  return text;
}

}  // namespace refrace
