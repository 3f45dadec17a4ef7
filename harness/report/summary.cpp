#include "report/summary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "report/layout.hpp"

namespace refrace {
namespace {

// By name, since rows of one name are one operation to a user.
std::map<std::string, std::uint64_t> calls_by_name(const Statistics& statistics) {
  std::map<std::string, std::uint64_t> calls;
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(static_cast<OpCode>(code));
    const std::uint64_t count = statistics.counts.calls[code];
    if (!info.internal && count != 0) calls[std::string(info.name)] += count;
  }
  return calls;
}

std::uint64_t interleavings(const Statistics& statistics) {
  return std::min(statistics.interleavings.estimate(), statistics.executions);
}

std::string print_verdict(const Summary& summary) {
  const std::size_t count = summary.findings.size();
  const std::string found = count > 0 ? fmt::format("{} finding{}", count, count == 1 ? "" : "s")
                            : summary.no_verdict.empty() ? "nothing found"
                                                         : "no verdict";
  return fmt::format("{}: {} in {:.1f} s{} (seed {})", clipped(summary.target, kColumns), found,
                     summary.seconds, summary.interrupted ? ", when interrupted" : "",
                     summary.seed);
}

std::string print_executions(const Summary& summary) {
  const Statistics& statistics = summary.statistics;
  std::vector<std::string> shares;
  for (const auto& [profile, count] : summary.executions_by_profile) {
    shares.push_back(fmt::format("{} {}", with_commas(count), profile));
  }
  return fmt::format("{} ({}); {} with weak memory, {} on real threads",
                     with_commas(statistics.executions), fmt::join(shares, ", "),
                     with_commas(statistics.weak_executions),
                     with_commas(statistics.thread_executions));
}

}  // namespace

void Summary::add(const std::string& profile, const Statistics& more) {
  executions_by_profile[profile] += more.executions;
  statistics.executions += more.executions;
  statistics.programs += more.programs;
  statistics.weak_executions += more.weak_executions;
  statistics.thread_executions += more.thread_executions;
  statistics.unchecked_histories += more.unchecked_histories;
  statistics.interleavings.merge(more.interleavings);
  for (std::size_t code = 0; code < kMaxOpCodes; ++code) {
    statistics.counts.calls[code] += more.counts.calls[code];
  }
  statistics.counts.should_synchronise += more.counts.should_synchronise;
  statistics.counts.did_synchronise += more.counts.did_synchronise;
}

std::string print_summary(const Summary& summary) {
  const Statistics& statistics = summary.statistics;
  std::string text = wrapped(print_verdict(summary));
  const auto row = [&](std::string_view label, const std::string& value) {
    text += wrapped(value, fmt::format("  {:<15}", label));
  };
  row("executions", print_executions(summary));
  if (summary.findings.empty()) {
    row("interleavings", fmt::format("about {} distinct", with_commas(interleavings(statistics))));
    std::vector<std::string> names;
    std::uint64_t total = 0;
    for (const auto& [name, count] : calls_by_name(statistics)) {
      names.push_back(name);
      total += count;
    }
    row("operations", fmt::format("{} calls of {}", with_commas(total), fmt::join(names, ", ")));
  }
  row("capabilities", fmt::format("{}", fmt::join(summary.capabilities, ", ")));
  if (statistics.unchecked_histories != 0) {
    row("unchecked",
        with_commas(statistics.unchecked_histories) + " histories were too large for the model");
  }
  for (const std::string& note : summary.notes) row("note", note);
  return text;
}

std::string summary_json(const Summary& summary) {
  using Json = nlohmann::ordered_json;
  const Statistics& statistics = summary.statistics;
  Json findings = Json::array();
  for (const Finding& finding : summary.findings) {
    const OpsFile& file = finding.observed.file;
    findings.push_back({{"kind", name_of(finding.kind)},
                        {"threads", file.program.threads},
                        {"ops", file.program.size()},
                        {"found_after_seconds", finding.found_after_seconds},
                        {"reproducer", finding.reproducer},
                        {"found_after_executions", finding.found_after_executions},
                        {"profile", file.profile},
                        {"cause", finding.cause},
                        {"confirmed", finding.confirmed}});
  }
  Json json = {{"target", summary.target},
               {"seed", summary.seed},
               {"executions", statistics.executions},
               {"seconds", summary.seconds},
               {"findings", findings},
               {"interleavings", interleavings(statistics)},
               {"unchecked_histories", statistics.unchecked_histories},
               {"profiles", summary.executions_by_profile},
               {"capabilities", summary.capabilities},
               {"operations", calls_by_name(statistics)},
               {"notes", summary.notes},
               {"interrupted", summary.interrupted}};
  if (!summary.no_verdict.empty()) json["no_verdict"] = summary.no_verdict;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace refrace
