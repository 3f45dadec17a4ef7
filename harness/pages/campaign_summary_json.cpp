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

Json symptom_json(const Symptom& symptom) {
  return {{"signature", symptom.signature}, {"reproducer", symptom.reproducer}};
}

Json finding_json(const TrackedFinding* finding) {
  return {{"id", finding->id},
          {"target", finding->target},
          {"kind", finding->view.kind},
          {"cause", finding->view.cause},
          {"signature", finding->signature},
          {"status", name_of(finding->standing)},
          {"fails", finding->fails()},
          {"accepted", or_null(finding->accepted)},
          {"confirmed", finding->view.doubt.empty()},
          {"first_seen", print_instant(finding->first_seen)},
          {"last_seen", print_instant(finding->last_seen)},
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
  Json coverage = Json::object();
  for (const auto& [profile, points] : target.coverage) {
    coverage[profile] = list_of(points, point_json);
  }
  return {{"name", target.name},
          {"seconds", target.seconds},
          {"executions", target.executions},
          {"corpus_entries", target.corpus_entries},
          {"coverage", coverage},
          {"notes", target.notes}};
}

Json problem_json(const Problem& problem) {
  return {{"target", problem.target.empty() ? Json() : Json(problem.target)},
          {"cause", problem.cause}};
}

Json measurement_json(const BenchMeasurement& measurement) {
  return {{"target", measurement.target},
          {"operation", measurement.operation},
          {"instructions", measurement.instructions},
          {"atomics", measurement.atomics},
          {"allocations", measurement.allocations},
          {"nanoseconds", or_null(measurement.nanoseconds)}};
}

Json bench_night_json(const BenchNight& night) {
  return {{"time", print_instant(night.mark.time)},
          {"measurements", list_of(night.measurements, measurement_json)}};
}

Json regression_json(const TrackedRegression& tracked) {
  const BenchChange& regression = tracked.changes.front();
  return {{"target", regression.target},
          {"operation", regression.operation},
          {"measure", regression.measure},
          {"before", regression.before},
          {"after", regression.after}};
}

}  // namespace

std::string render_json(const CampaignSummary& summary) {
  const Json json = {{"version", kFormatVersion},
                     {"passed", passes(summary)},
                     {"verdict", print_verdict(summary)},
                     {"time", print_instant(summary.time)},
                     {"nights", summary.nights},
                     {"shards", summary.shards},
                     {"findings", list_of(in_reading_order(summary), finding_json)},
                     {"problems", list_of(problems_of(summary), problem_json)},
                     {"regressions", list_of(summary.regressions, regression_json)},
                     {"notes", summary.notes},
                     {"targets", list_of(summary.targets, target_json)},
                     {"benchmarks", list_of(summary.benchmarks, bench_night_json)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace refrace
