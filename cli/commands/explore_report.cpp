#include "cli/commands/explore_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

std::uint64_t total(const std::map<std::string, std::uint64_t>& counts) {
  std::uint64_t sum = 0;
  for (const auto& [profile, count] : counts) sum += count;
  return sum;
}

std::string print_counts(const std::map<std::string, std::uint64_t>& counts) {
  std::vector<std::string> shares;
  shares.reserve(counts.size());
  for (const auto& [profile, count] : counts) shares.push_back(with_commas(count) + " " + profile);
  return fmt::format("{} ({})", counted(total(counts), "schedule"), fmt::join(shares, ", "));
}

std::string print_value(const Op& op, std::int64_t value) {
  const std::string text = print_result(op.info(), value);
  return text.empty() ? "ok" : text;
}

bool same_op(const OpResult& a, const OpResult& b) {
  return a.block == b.block && a.index == b.index;
}

}  // namespace

void Outcomes::add(const Worker& worker) {
  const Exploration& found = worker.record().exploration;
  found.texts.learn();
  const std::string profile = name_of(worker.profile());
  for (const Exploration::Tally& tally : found.tallies()) {
    const auto results = found.results_of(tally);
    outcomes_[{results.begin(), results.end()}][profile] += tally.schedules;
  }
  schedules_[profile] += found.schedules;
  unlisted_ += found.unlisted;
  weak_memory_ |= worker.record().statistics.weak_executions != 0;
  finished_ &= found.finished;
  keeps_state_ |= found.keeps_state || worker.record().complete.keeps_state;
  unrepeatable_ |= found.unrepeatable;
  overflowed_ |= found.path.overflowed;
}

std::string Outcomes::why_incomplete(const Summary& summary) const {
  if (summary.completeness) return summary.completeness->why_not;
  if (!summary.findings.empty()) return "it stopped at a finding";
  if (!summary.no_verdict.empty()) return "there is no verdict";
  if (request_.random) return "the schedules were drawn at random";
  if (unrepeatable_) return "the target ran one schedule in two ways, even in new processes";
  if (overflowed_) return "an execution had too many points of choice";
  if (finished_) return "";
  return summary.interrupted ? "it was interrupted" : "the budget ran out";
}

std::vector<std::string> Outcomes::notes() const {
  std::vector<std::string> notes;
  if (keeps_state_) {
    notes.emplace_back(
        "the target keeps state from one execution to the next, so each schedule got a new "
        "process, which is much slower");
  }
  if (unlisted_ != 0) {
    notes.push_back("there was no room for the outcomes of " + counted(unlisted_, "schedule"));
  }
  return notes;
}

std::vector<std::string> Outcomes::limits(const Summary& summary) const {
  std::vector<std::string> all = limits_of(summary);
  if (!request_.fresh && !keeps_state_) all.emplace_back("one process for all schedules");
  return all;
}

std::string Outcomes::print_bounds() const {
  if (request_.random) return weak_memory_ ? "none" : "none; no weak memory";
  return fmt::format("{}; {} ({}early timeouts, wake-ups){}",
                     counted(request_.bounds.preemptions, "preemption"),
                     counted(request_.bounds.weak_choices, "weak choice"),
                     weak_memory_ ? "stale loads, spurious failures, " : "",
                     weak_memory_ ? "" : "; no weak memory");
}

const Op& Outcomes::op_of(const OpResult& result) const {
  return program_.blocks.at(result.block).at(result.index);
}

// A line for each operation among `places`.
std::string Outcomes::print_results(const Results& results, const Results& places) const {
  std::size_t width = 0;
  for (const OpResult& place : places) {
    width = std::max(width, print_op(program_, op_of(place)).size());
  }
  std::string text;
  for (const OpResult& place : places) {
    const Op& op = op_of(place);
    const auto result =
        std::ranges::find_if(results, [&](const OpResult& other) { return same_op(place, other); });
    const std::string line = fmt::format(
        "  {:<10}{:{}}  {}", op.in_drain ? "drain" : print_block_name(program_, place.block),
        print_op(program_, op), width,
        result == results.end() ? "did nothing" : "=> " + print_value(op, result->value));
    text += clipped(line, kColumns) + "\n";
  }
  return text;
}

std::string Outcomes::print(const Summary& summary) const {
  constexpr std::size_t kBoundsWidth = 8;
  const std::string why = why_incomplete(summary);
  std::string text = wrapped(fmt::format(
      "{}: {}; the search is {}", clipped(summary.target, kColumns),
      counted(outcomes_.size(), "outcome"), why.empty() ? "complete" : "incomplete: " + why));
  if (!summary.completeness) text += wrapped(print_bounds(), "  bounds  ");
  text += wrapped(print_counts(schedules_), "  ran     ");
  for (const std::string& gap : print_unchecked(summary)) text += wrapped(gap, "  note    ");
  for (const std::string& note : all_notes(summary)) text += wrapped(note, "  note    ");
  if (summary.completeness) text += summary.completeness->print(kBoundsWidth);
  text += wrapped(fmt::format("{}", fmt::join(limits(summary), "; ")), "  limits  ");

  std::map<OpResult, std::size_t> outcomes_with;
  for (const auto& [results, counts] : outcomes_) {
    for (const OpResult& result : results) ++outcomes_with[result];
  }
  Results constant;
  Results varying;
  for (const auto& [result, count] : outcomes_with) {
    Results& kind = count == outcomes_.size() ? constant : varying;
    if (kind.empty() || !same_op(kind.back(), result)) kind.push_back(result);
  }
  if (!constant.empty()) text += "\nIn every schedule\n" + print_results(constant, constant);
  if (varying.empty()) return text;
  std::size_t number = 0;
  for (const auto& [results, counts] : outcomes_) {
    text += fmt::format("\nOutcome {}: {}\n{}", ++number, print_counts(counts),
                        print_results(results, varying));
  }
  return text;
}

std::string Outcomes::json(const Summary& summary) const {
  using Json = nlohmann::ordered_json;
  Json json = Json::parse(summary_json(summary));
  const std::string why = why_incomplete(summary);
  json["limits"] = limits(summary);
  json["complete"] = why.empty();
  if (!why.empty()) json["incomplete_because"] = why;
  if (!request_.random && !summary.completeness) {
    json["preemptions"] = request_.bounds.preemptions;
    json["weak_choices"] = weak_memory_ ? request_.bounds.weak_choices : 0;
  }
  json["schedules"] = total(schedules_);
  json["outcomes"] = Json::array();
  for (const auto& [results, counts] : outcomes_) {
    Json listed = Json::array();
    for (const OpResult& result : results) {
      listed.push_back({{"block", print_block_name(program_, result.block)},
                        {"op", result.index + 1},
                        {"text", print_op(program_, op_of(result))},
                        {"result", print_value(op_of(result), result.value)}});
    }
    json["outcomes"].push_back(
        {{"count", total(counts)}, {"profiles", counts}, {"results", listed}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace refrace
