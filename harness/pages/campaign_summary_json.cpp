#include <array>
#include <nlohmann/json.hpp>

#include "pages/renderers.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;

template <class Items, class Convert>
Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json mark_json(const std::optional<NightMark>& mark) {
  if (!mark) return {};
  return {{"night", mark->night},
          {"time", mark->time == 0 ? Json() : Json(print_instant(mark->time))},
          {"commit", or_null(mark->commit)},
          {"modified", mark->modified},
          {"label", or_null(mark->label)}};
}

Json symptom_json(const Symptom& symptom) {
  return {{"signature", symptom.signature}, {"reproducer", symptom.reproducer}};
}

Json finding_json(const TrackedFinding* finding) {
  return {{"id", finding->id},
          {"target", finding->target},
          {"test", or_null(finding->view.test)},
          {"kind", finding->view.kind},
          {"cause", finding->view.cause},
          {"signature", finding->signature},
          {"status", name_of(finding->standing)},
          {"fails", finding->fails()},
          {"accepted", or_null(finding->accepted)},
          {"confirmed", finding->view.doubt.empty()},
          {"first_seen", print_instant(finding->first_seen)},
          {"last_seen", print_instant(finding->last_seen)},
          {"last_good", mark_json(finding->spell.last_good)},
          {"first_bad", mark_json(finding->spell.first_bad)},
          {"fixed", mark_json(finding->spell.fixed)},
          {"reproducer", finding->reproducer},
          {"replay", finding->reproducer.empty() ? "" : replay_command(finding->reproducer)},
          {"also_seen_as", list_of(finding->also_seen_as, symptom_json)},
          {"report", finding->view}};
}

Json point_json(const CoveragePoint& point) {
  return {{"time", print_instant(point.time)},
          {"searched_seconds", point.searched_seconds},
          {"features", point.features}};
}

Json target_json(const TargetSummary& target) {
  constexpr std::array kGates = {"not-run", "new-baseline", "compared"};
  Json coverage = Json::object();
  for (const auto& [profile, points] : target.coverage) {
    coverage[profile] = list_of(points, point_json);
  }
  return {{"name", target.name},
          {"seconds", target.seconds},
          {"executions", target.executions},
          {"corpus_entries", target.corpus_entries},
          {"gate", kGates.at(static_cast<std::size_t>(target.gate))},
          {"coverage", coverage},
          {"tests", target.tests},
          {"notes", target.notes}};
}

Json problem_json(const Problem& problem) {
  return {{"target", or_null(problem.target)}, {"cause", problem.cause}};
}

Json measurement_json(const BenchMeasurement& measurement) {
  return {{"target", measurement.target},
          {"operation", measurement.operation},
          {"instructions", measurement.instructions},
          {"atomics", measurement.atomics},
          {"locked", or_null(measurement.locked)},
          {"allocations", measurement.allocations},
          {"bytes", or_null(measurement.bytes)},
          {"nanoseconds", or_null(measurement.nanoseconds)}};
}

Json bench_night_json(const BenchNight& night) {
  return {{"night", night.mark.night},
          {"time", print_instant(night.mark.time)},
          {"commit", or_null(night.mark.commit)},
          {"modified", night.mark.modified},
          {"label", or_null(night.mark.label)},
          {"measurements", list_of(night.measurements, measurement_json)}};
}

Json change_json(const BenchChange& change) {
  return {{"target", change.target},
          {"operation", change.operation},
          {"measure", change.measure},
          {"before", change.before},
          {"after", change.after}};
}

// The fields of the leading change, and then all of them.
Json changes_json(const std::vector<BenchChange>& changes) {
  Json json = change_json(changes.front());
  json["changes"] = list_of(changes, change_json);
  return json;
}

Json gain_json(const BenchGain& gain) { return changes_json(gain.changes); }

Json regressions_json(const CampaignSummary& summary, bool failing) {
  Json list = Json::array();
  for (const TrackedRegression* regression : regressions_in_reading_order(summary)) {
    if (regression->fails() != failing) continue;
    Json json = {{"id", regression->id},
                 {"status", name_of(regression->standing)},
                 {"last_good", mark_json(regression->spell.last_good)},
                 {"first_bad", mark_json(regression->spell.first_bad)},
                 {"fixed", mark_json(regression->spell.fixed)}};
    json.update(changes_json(regression->changes));
    list.push_back(json);
  }
  return list;
}

}  // namespace

std::string render_json(const CampaignSummary& summary) {
  const Json json = {{"version", kFormatVersion},
                     {"passed", passes(summary)},
                     {"verdict", print_verdict(summary)},
                     {"time", print_instant(summary.time)},
                     {"nights", summary.nights},
                     {"shards", summary.shards},
                     {"commit", or_null(summary.tonight.commit)},
                     {"modified", summary.tonight.modified},
                     {"label", or_null(summary.tonight.label)},
                     {"findings", list_of(in_reading_order(summary), finding_json)},
                     {"problems", list_of(problems_of(summary), problem_json)},
                     {"regressions", regressions_json(summary, true)},
                     {"fixed_regressions", regressions_json(summary, false)},
                     {"improvements", list_of(summary.gains, gain_json)},
                     {"notes", summary.notes},
                     {"targets", list_of(summary.targets, target_json)},
                     {"benchmarks", list_of(summary.benchmarks, bench_night_json)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace refrace
