#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cells.hpp"

namespace refrace::score {
namespace {

std::string kinds_cell(const Row& row) {
  std::set<std::string> kinds;
  for (const Result& run : row.checks) {
    if (run.found()) kinds.insert(run.kind + (row.fault.expects(run.kind) ? "" : " (unexpected)"));
    if (run.verdict == Result::Verdict::None) kinds.insert("no verdict");
  }
  return kinds.empty() ? "-" : fmt::format("{}", fmt::join(kinds, ", "));
}

std::string twin_cell(const Row& row) {
  if (!row.twin.clean()) {
    return fmt::format("**{}**", row.twin.found() ? row.twin.kind : "no verdict");
  }
  return std::ranges::all_of(row.cross_checks, &CrossCheck::clean) ? "clean"
                                                                   : "**fails a reproducer**";
}

std::string comparison_cell(const Result& run) {
  if (run.found()) return number(run.seconds, 2);
  return run.clean() ? "missed" : "no verdict";
}

std::string line_of(const Row& row) {
  Samples samples;
  samples.add(row.checks, &Result::ops);
  std::vector<std::string> cells = {"`" + row.fault.name + "`",
                                    row.fault.fault_class,
                                    row.fault.design,
                                    fmt::format("{}/{}", samples.found(), samples.runs()),
                                    kinds_cell(row),
                                    number(median(samples.seconds), 2),
                                    number(std::ranges::max(samples.seconds), 2),
                                    number(median(samples.executions), 0),
                                    number(median(samples.sizes), 0),
                                    twin_cell(row)};
  for (const Result& run : row.comparisons) cells.push_back(comparison_cell(run));
  return line(cells);
}

std::string totals(const std::vector<Row>& rows) {
  Samples all;
  std::size_t always_found = 0;
  for (const Row& row : rows) {
    all.add(row.checks, &Result::ops);
    always_found += std::ranges::all_of(row.checks, &Result::found) ? 1 : 0;
  }
  return fmt::format(
      "Found with every seed: {} of {} faults ({} of {} runs).\n"
      "Medians over all runs: {} s, {} executions, {} operations.\n",
      always_found, rows.size(), all.found(), all.runs(), number(median(all.seconds), 2),
      number(median(all.executions), 0), number(median(all.sizes), 0));
}

std::string twin_totals(const std::vector<Row>& rows) {
  std::set<std::string> twins;
  std::set<std::string> unclean_twins;
  std::vector<CrossCheck> reproducers;
  for (const Row& row : rows) {
    twins.insert(row.fault.twin());
    if (!row.twin.clean()) unclean_twins.insert(row.fault.twin());
    reproducers.insert(reproducers.end(), row.cross_checks.begin(), row.cross_checks.end());
  }
  const auto diverged = [](const CrossCheck& check) {
    return check.replay.verdict == Result::Verdict::Diverged;
  };
  return fmt::format(
      "Clean twins: {} of {}. Reproducers clean on the twin: {} of {} ({} replays diverged).\n",
      twins.size() - unclean_twins.size(), twins.size(),
      std::ranges::count_if(reproducers, &CrossCheck::clean), reproducers.size(),
      std::ranges::count_if(reproducers, diverged));
}

std::string comparison_totals(const std::vector<Row>& rows) {
  const auto found_by = [&rows](std::size_t column) {
    return std::ranges::count_if(rows,
                                 [=](const Row& row) { return row.comparisons[column].found(); });
  };
  return fmt::format("Plain stress found {}, and check without coverage {}.\n", found_by(0),
                     found_by(1));
}

}  // namespace

std::string markdown_table(const std::vector<Row>& rows) {
  const bool compared = !rows.empty() && !rows.front().comparisons.empty();
  std::vector<std::string> headings = {"Fault",   "Class",   "Design",     "Found", "Kind",
                                       "Seconds", "Slowest", "Executions", "Ops",   "Twin"};
  if (compared) headings.insert(headings.end(), {"Stress", "No coverage"});
  std::string text = line(headings) + line(std::vector<std::string>(headings.size(), "---"));
  for (const Row& row : rows) text += line_of(row);
  return text + "\n" + totals(rows) + twin_totals(rows) + (compared ? comparison_totals(rows) : "");
}

}  // namespace refrace::score
