#include "cli/bench/tables.hpp"

#include <fmt/format.h>

#include <functional>

#include "cli/bench/statistics.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace::bench {
namespace {

using Row = std::vector<std::string>;

// The first `text_columns` are set to the left, and the others to the right.
std::string aligned(const std::vector<Row>& rows, std::size_t text_columns) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += i < text_columns ? fmt::format("  {:<{}}", row[i], widths[i])
                               : fmt::format("  {:>{}}", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::vector<std::string> distinct(const Results& results, std::string Measurement::* member) {
  std::vector<std::string> names;
  for (const Measurement& each : results.measurements) {
    if (std::ranges::count(names, each.*member) == 0) names.push_back(each.*member);
  }
  return names;
}

// A row for each operation and a column for each target. Empty if every cell is.
std::string table(const Results& results, const std::string& title,
                  const std::function<std::string(const Measurement&)>& cell) {
  const std::vector<std::string> targets = distinct(results, &Measurement::target);
  std::vector<Row> rows = {{""}};
  for (const std::string& target : targets) rows[0].push_back(clipped(target, kColumns / 2));
  for (const std::string& operation : distinct(results, &Measurement::operation)) {
    Row row = {operation};
    for (const std::string& target : targets) {
      const Measurement* measurement = results.find(target, operation);
      row.push_back(measurement != nullptr ? cell(*measurement) : "");
    }
    if (std::ranges::count(row, "") < std::ssize(targets)) rows.push_back(row);
  }
  return rows.size() > 1 ? title + "\n" + aligned(rows, 1) + "\n" : "";
}

std::string changes(const std::vector<Change>& all) {
  std::vector<Row> rows;
  for (const Change& change : all) {
    Row& row = rows.emplace_back(
        Row{clipped(change.target, kColumns / 2), change.operation, change.measure, "", "", ""});
    if (change.measure == kMissing) {
      row[2] = "missing from the suite";
      continue;
    }
    row[3] = fmt::format("{:.4g} -> {:.4g}", change.before, change.after);
    if (change.before > 0) row[4] = print_growth(change.before, change.after);
    if (change.ratio) {
      row[5] = fmt::format("({:+.0f}% to {:+.0f}%)", (change.ratio->low - 1) * 100,
                           (change.ratio->high - 1) * 100);
    }
  }
  return aligned(rows, 3);
}

}  // namespace

std::string print_results(const Results& results) {
  std::string text;
  for (std::size_t way = 0; way < kWays.size(); ++way) {
    const std::string title =
        fmt::format("Nanoseconds {}{}", kWays[way].description,
                    way > 0 ? fmt::format(" ({} threads)", results.threads) : "");
    text += table(results, title, [way](const Measurement& measurement) {
      const auto time = median(measurement.times[way]);
      return time ? fmt::format("{:.1f}", *time) : "";
    });
  }
  return text + table(results, "Instructions / atomic operations / allocations",
                      [](const Measurement& measurement) {
                        const Counts& counts = measurement.counts;
                        return fmt::format("{:.0f} / {:>2g} / {:g}", counts.instructions,
                                           counts.atomics, counts.allocations);
                      });
}

std::string print_comparison(const Comparison& comparison) {
  const std::size_t count = comparison.regressions.size();
  std::string text = count == 0
                         ? fmt::format("No regression against {}, in {}\n", comparison.against,
                                       counted(comparison.compared, "operation"))
                         : fmt::format("{} against {}\n{}", counted(count, "regression"),
                                       comparison.against, changes(comparison.regressions));
  if (!comparison.improvements.empty()) text += "\nBetter\n" + changes(comparison.improvements);
  if (std::ranges::any_of(comparison.times, [](const Change& time) { return !!time.ratio; })) {
    text += "\nTimes, with 99% confidence intervals\n" + changes(comparison.times);
  }
  return text;
}

}  // namespace refrace::bench
