#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "score/cells.hpp"

namespace refrace::score::suite {
namespace {

std::string kinds_cell(const Row& row) {
  std::set<std::string> kinds;
  for (const Search& search : row.searches) {
    if (search.found()) {
      kinds.insert(search.kind + (row.test.expects(search.kind) ? "" : " (unexpected)"));
    } else if (!search.clean()) {
      kinds.insert("no verdict");
    }
  }
  return kinds.empty() ? "-" : fmt::format("{}", fmt::join(kinds, ", "));
}

std::string twin_cell(const Search& twin) {
  if (twin.clean()) return "clean";
  return fmt::format("**{}**", twin.found() ? twin.kind : "no verdict");
}

std::string native_cell(const Reruns& native) {
  return (native.found() ? native.failure : "missed") + (native.sanitized ? "" : " (no TSan)");
}

std::string line_of(const Row& row) {
  Samples samples;
  samples.add(row.searches, &Search::decisions);
  std::vector<std::string> cells = {"`" + row.test.name() + "`",
                                    row.test.description,
                                    fmt::format("{}/{}", samples.found(), samples.runs()),
                                    kinds_cell(row),
                                    number(median(samples.seconds), 2),
                                    number(std::ranges::max(samples.seconds), 2),
                                    number(median(samples.executions), 0),
                                    number(median(samples.sizes), 0),
                                    twin_cell(row.twin)};
  if (row.native) {
    cells.insert(cells.end(), {native_cell(*row.native), std::to_string(row.native->runs),
                               number(row.native->seconds, 2)});
  }
  return line(cells);
}

std::string totals(const std::vector<Row>& rows) {
  Samples all;
  std::size_t always_found = 0;
  std::size_t clean_twins = 0;
  for (const Row& row : rows) {
    all.add(row.searches, &Search::decisions);
    always_found += std::ranges::all_of(row.searches, &Search::found) ? 1 : 0;
    clean_twins += row.twin.clean() ? 1 : 0;
  }
  return fmt::format(
      "Found with every seed: {} of {} tests ({} of {} runs).\n"
      "Medians over all runs: {} s, {} executions, {} lines of schedule.\n"
      "Clean twins: {} of {}.\n",
      always_found, rows.size(), all.found(), all.runs(), number(median(all.seconds), 2),
      number(median(all.executions), 0), number(median(all.sizes), 0), clean_twins, rows.size());
}

std::string native_totals(const std::vector<Row>& rows) {
  const auto found = [](const Row& row) { return row.native->found(); };
  return fmt::format("Native reruns found {}.\n", std::ranges::count_if(rows, found));
}

}  // namespace

bool Row::passed() const {
  const auto expected = [this](const Search& search) {
    return search.found() && test.expects(search.kind);
  };
  return std::ranges::all_of(searches, expected) && twin.clean();
}

std::string markdown_table(const std::vector<Row>& rows) {
  const bool compared = !rows.empty() && rows.front().native;
  std::vector<std::string> headings = {"Test",    "Bug",        "Found",    "Kind", "Seconds",
                                       "Slowest", "Executions", "Schedule", "Twin"};
  if (compared) headings.insert(headings.end(), {"Native", "Native runs", "Native seconds"});
  std::string text = line(headings) + line(std::vector<std::string>(headings.size(), "---"));
  for (const Row& row : rows) text += line_of(row);
  return text + "\n" + totals(rows) + (compared ? native_totals(rows) : "");
}

}  // namespace refrace::score::suite
