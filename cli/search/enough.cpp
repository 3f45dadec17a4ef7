#include "cli/search/enough.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

bool asks_for_few(const SearchOptions& options) {
  return options.executions != 0 && options.executions < kFewestExecutions;
}

std::string why_too_few_of_either(const Comparison& comparison, const SearchOptions& options) {
  for (const Comparison::Side& side : comparison.sides) {
    const std::string why = why_too_few(comparison.sequential_programs + side.executions, options);
    if (!why.empty()) return side.target + ": " + why;
  }
  return "";
}

}  // namespace

std::string why_too_few(std::uint64_t executions, const SearchOptions& options) {
  if (executions >= (asks_for_few(options) ? options.executions : kFewestExecutions)) return "";
  return fmt::format(
      "only {} ran, and a verdict takes {}. Give the search more `--time`, or ask for a number "
      "with `--executions` alone",
      counted(executions, "execution"), with_commas(kFewestExecutions));
}

std::string why_threads_could_not_switch(const ExecutionCounts& counts) {
  constexpr std::uint64_t kTellingCalls = 20;
  std::vector<std::string> unbroken;
  const std::set<std::string_view> take_references = {"clone", "upgrade", "load", "load_weak",
                                                      "get_associated"};
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(code);
    const std::string name = fmt::format("`{}`", info.name);
    // Not all calls: one that assigns to a full handle also drops what that held.
    if ((info.declaration != nullptr || take_references.contains(info.name)) &&
        counts.unbroken_calls[code] >= kTellingCalls &&
        2 * counts.unbroken_calls[code] > counts.calls_with_result[code] &&
        std::ranges::count(unbroken, name) == 0) {
      unbroken.push_back(name);
    }
  }
  if (unbroken.empty()) return "";
  return fmt::format(
      "threads could not switch inside {}, where the work is done in code that was not "
      "instrumented. Compile that code with the adapter, after `--`, or build it with `refrace "
      "flags`; or, if you have only a binary, add `static constexpr bool prebuilt = true;` to the "
      "adapter",
      fmt::join(unbroken, ", "));
}

void require_enough(Summary& summary, const SearchOptions& options) {
  if (!summary.findings.empty() || !summary.no_verdict.empty() || summary.interrupted ||
      !summary.generated_programs) {
    return;
  }
  const Statistics& statistics = summary.statistics;
  // Two targets share what was asked for.
  const bool all_ran = options.executions != 0 && statistics.executions >= options.executions;
  summary.no_verdict = summary.comparison && !all_ran
                           ? why_too_few_of_either(*summary.comparison, options)
                           : why_too_few(statistics.executions, options);
  if (summary.no_verdict.empty() && summary.free_threads != 0 &&
      statistics.contended_executions == 0 && !asks_for_few(options) &&
      std::ranges::count(summary.capabilities, "prebuilt") == 0) {
    summary.no_verdict =
        "no two calls were ever in flight at once, so the threads only ran one after another. "
        "Give them more than one core, leave out `--no-jitter`, or use `refrace check`";
  }
}

}  // namespace refrace
