#include "report/summary.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "text/layout.hpp"
#include "text/numbers.hpp"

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
                            : summary.no_verdict.empty()
                                ? (summary.accepted.empty() ? "nothing found" : "nothing new found")
                                : "no verdict";
  if (summary.completeness && summary.completeness->is_complete()) {
    return fmt::format("{}: {} in {:.1f} s; the search is complete",
                       clipped(summary.target, kColumns), found, summary.seconds);
  }
  return fmt::format("{}: {} in {:.1f} s{} (seed {})", clipped(summary.target, kColumns), found,
                     summary.seconds, summary.interrupted ? ", when interrupted" : "",
                     summary.seed);
}

std::string print_executions(const Summary& summary) {
  const Statistics& statistics = summary.statistics;
  std::vector<std::string> shares;
  shares.reserve(summary.executions_by_profile.size());
  for (const auto& [profile, count] : summary.executions_by_profile) {
    shares.push_back(fmt::format("{} {}", with_commas(count), profile));
  }
  return fmt::format("{} ({}); {} with weak memory, {} on real threads",
                     with_commas(statistics.executions), fmt::join(shares, ", "),
                     with_commas(statistics.weak_executions),
                     with_commas(statistics.thread_executions));
}

std::pair<const char*, std::string> print_outcome(const TestResult& test, const Summary& summary) {
  if (const auto findings = summary.findings_of(test); !findings.empty()) {
    return {"FAILED", ": " + std::string(name_of(findings[0]->kind))};
  }
  if (!test.no_verdict.empty()) return {"no verdict", ": " + test.no_verdict};
  if (!test.passed) return {test.skipped ? "skipped" : "interrupted", ""};
  return {"passed", test.has_threads ? ", " + counted(test.executions, "execution")
                                     : ", which starts no thread"};
}

std::uint64_t per_second(std::uint64_t count, const Comparison::Side& side) {
  return side.seconds > 0 ? std::llround(static_cast<double>(count) / side.seconds) : 0;
}

std::string print_throughputs(const Comparison& comparison) {
  constexpr std::size_t kWidth = 28;
  std::string names = fmt::format("  {:<15}{:<20}", "throughput", "");
  std::string executions = fmt::format("  {:<15}{:<20}", "", "executions a second");
  std::string operations = fmt::format("  {:<15}{:<20}", "", "operations a second");
  for (const Comparison::Side& side : comparison.sides) {
    names += fmt::format("{:>{}}", clipped(side.target, kWidth - 2), kWidth);
    executions += fmt::format("{:>{}}", with_commas(per_second(side.executions, side)), kWidth);
    operations += fmt::format("{:>{}}", with_commas(per_second(side.operations, side)), kWidth);
  }
  return names + "\n" + executions + "\n" + operations + "\n";
}

nlohmann::ordered_json comparison_json(const Comparison& comparison) {
  auto throughputs = nlohmann::ordered_json::array();
  for (const Comparison::Side& side : comparison.sides) {
    throughputs.push_back({{"target", side.target},
                           {"executions", side.executions},
                           {"seconds", side.seconds},
                           {"executions_per_second", per_second(side.executions, side)},
                           {"operations_per_second", per_second(side.operations, side)}});
  }
  return {{"target", comparison.sides[1].target},
          {"sequential_programs", comparison.sequential_programs},
          {"equal_results", comparison.equal_results},
          {"throughputs", throughputs}};
}

}  // namespace

void Summary::add(const std::string& profile, const Statistics& more) {
  executions_by_profile[profile] += more.executions;
  add(more);
}

void Summary::add(Summary stage) {
  accepted.insert(accepted.end(), stage.accepted.begin(), stage.accepted.end());
  for (const auto& [profile, count] : stage.executions_by_profile) {
    executions_by_profile[profile] += count;
  }
  add(stage.statistics);
  seconds += stage.seconds;
  interrupted |= stage.interrupted;
  blind_executions += stage.blind_executions;
  if (x86_place.empty()) x86_place = stage.x86_place;
  liberties = stage.liberties;
  if (stage.completeness)
    (completeness ? *completeness : completeness.emplace()).add(*stage.completeness);
  generated_programs |= stage.generated_programs;
  for (const std::string& text : stage.notes) {
    note(stage.target == target ? text : stage.target + ": " + text);
  }
  for (Finding& finding : stage.findings) {
    const auto is_same = [&](const Finding& known) {
      return known.target == finding.target && signature(known) == signature(finding);
    };
    if (std::ranges::none_of(findings, is_same)) findings.push_back(std::move(finding));
  }
  if (no_verdict.empty() && !stage.no_verdict.empty()) {
    no_verdict = stage.target + ": " + stage.no_verdict;
  }
}

void Summary::note(const std::string& text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(text);
}

std::uint64_t Summary::operations() const {
  std::uint64_t total = 0;
  for (const auto& [name, count] : calls_by_name(statistics)) total += count;
  return total;
}

std::vector<const Finding*> Summary::findings_of(const TestResult& test) const {
  std::vector<const Finding*> own;
  for (const Finding& finding : findings) {
    if (finding.observed.file.test == test.name) own.push_back(&finding);
  }
  return own;
}

void Summary::add(const Statistics& more) {
  statistics.executions += more.executions;
  statistics.soaks += more.soaks;
  statistics.contended_executions += more.contended_executions;
  statistics.programs += more.programs;
  statistics.weak_executions += more.weak_executions;
  statistics.thread_executions += more.thread_executions;
  statistics.unchecked_histories += more.unchecked_histories;
  statistics.stale_histories += more.stale_histories;
  statistics.forsaken_waits += more.forsaken_waits;
  statistics.speculative_races += more.speculative_races;
  statistics.with_too_many_threads += more.with_too_many_threads;
  statistics.with_too_many_locations += more.with_too_many_locations;
  statistics.with_too_many_writes += more.with_too_many_writes;
  statistics.excused += more.excused;
  statistics.too_large += more.too_large;
  statistics.interleavings.merge(more.interleavings);
  for (std::size_t code = 0; code < kMaxOpCodes; ++code) {
    statistics.counts.calls[code] += more.counts.calls[code];
    statistics.counts.calls_with_result[code] += more.counts.calls_with_result[code];
    statistics.counts.unbroken_calls[code] += more.counts.unbroken_calls[code];
  }
  statistics.counts.should_synchronise += more.counts.should_synchronise;
  statistics.counts.synchronised_calls += more.counts.synchronised_calls;
  statistics.counts.did_synchronise += more.counts.did_synchronise;
}

std::string print_caveats(const Summary& summary, std::size_t label_width) {
  std::string text;
  const auto row = [&](std::string_view label, const std::string& value) {
    text += wrapped(value, fmt::format("  {:<{}}", label, label_width));
  };
  for (const std::string& gap : print_unchecked(summary)) row("unchecked", gap);
  for (const auto& [finding, reason] : summary.accepted) {
    row("accepted", signature(finding) + " -- " + reason);
    if (!finding.reproducer.empty()) row("", replay_command(finding.reproducer));
  }
  for (const std::string& note : all_notes(summary)) row("note", note);
  if (summary.findings.empty() && summary.completeness)
    text += summary.completeness->print(label_width);
  if (summary.findings.empty())
    row("limits", fmt::format("{}", fmt::join(limits_of(summary), "; ")));
  return text;
}

std::string print_summary(const Summary& summary) {
  constexpr std::size_t kLabelWidth = 15;
  const Statistics& statistics = summary.statistics;
  std::string text = wrapped(print_verdict(summary));
  const auto row = [&](std::string_view label, const std::string& value) {
    text += wrapped(value, fmt::format("  {:<{}}", label, kLabelWidth));
  };
  for (const TestResult& test : summary.tests) {
    if (test.name == kWholeProgram) break;
    const auto [outcome, detail] = print_outcome(test, summary);
    row(outcome, test.name + detail);
  }
  row("executions", print_executions(summary));
  if (summary.free_threads != 0) {
    row("stress",
        fmt::format("{} threads; {} soaks; calls overlapped in {} executions", summary.free_threads,
                    with_commas(statistics.soaks), with_commas(statistics.contended_executions)));
  }
  if (const auto& comparison = summary.comparison; comparison && summary.findings.empty()) {
    row("against", fmt::format("{}: {} results of {} sequential programs agree",
                               clipped(comparison->sides[1].target, kColumns),
                               with_commas(comparison->equal_results),
                               with_commas(comparison->sequential_programs)));
    text += print_throughputs(*comparison);
  }
  if (summary.findings.empty() && !summary.completeness) {
    row("interleavings", fmt::format("about {} distinct", with_commas(interleavings(statistics))));
  }
  if (summary.findings.empty() && summary.tests.empty()) {
    std::vector<std::string> names;
    for (const auto& [name, count] : calls_by_name(statistics)) names.push_back(name);
    row("operations",
        fmt::format("{} calls of {}", with_commas(summary.operations()), fmt::join(names, ", ")));
  }
  if (summary.tests.empty())
    row("capabilities", fmt::format("{}", fmt::join(summary.capabilities, ", ")));
  return text + print_caveats(summary, kLabelWidth);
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
                        {"target", finding.target},
                        {"profile", file.profile},
                        {"cause", finding.cause},
                        {"signature", signature(finding)},
                        {"confirmed", finding.confirmed}});
    if (finding.observed.is_test()) {
      findings.back()["test"] = file.test;
      findings.back()["threads"] = finding.observed.threads.size() - 1;
    }
  }
  Json json = {{"target", summary.target},
               {"seed", summary.seed},
               {"executions", statistics.executions},
               {"seconds", summary.seconds},
               {"findings", findings},
               {"interleavings", interleavings(statistics)},
               {"unchecked_histories", statistics.unchecked_histories},
               {"stale_histories", statistics.stale_histories},
               {"unseen_executions", summary.blind_executions},
               {"profiles", summary.executions_by_profile},
               {"capabilities", summary.capabilities},
               {"operations", calls_by_name(statistics)},
               {"notes", all_notes(summary)},
               {"unchecked", print_unchecked(summary)},
               {"limits", limits_of(summary)},
               {"interrupted", summary.interrupted}};
  if (summary.free_threads != 0) {
    json["stress"] = {{"threads", summary.free_threads},
                      {"soaks", statistics.soaks},
                      {"overlapped_executions", statistics.contended_executions}};
  }
  for (const TestResult& test : summary.tests) {
    json["tests"].push_back(
        {{"name", test.name}, {"executions", test.executions}, {"passed", test.passed}});
    if (test.skipped) json["tests"].back()["skipped"] = true;
    if (!test.no_verdict.empty()) json["tests"].back()["no_verdict"] = test.no_verdict;
  }
  if (summary.completeness) summary.completeness->add_to(json);
  if (summary.comparison) json["against"] = comparison_json(*summary.comparison);
  for (const auto& [finding, reason] : summary.accepted) {
    json["accepted"].push_back({{"kind", name_of(finding.kind)},
                                {"signature", signature(finding)},
                                {"reason", reason},
                                {"reproducer", finding.reproducer}});
  }
  if (!summary.no_verdict.empty()) json["no_verdict"] = summary.no_verdict;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace refrace
