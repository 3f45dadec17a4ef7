#include "cli/bench/baseline.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/bench/statistics.hpp"
#include "cli/errors.hpp"
#include "cli/json_file.hpp"
#include "toolchain.hpp"

namespace refrace::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kBaselineVersion = 1;

double rounded(double value) { return std::round(value * 1000) / 1000; }

std::string text_of(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json to_json(const Measurement& measurement) {
  Json json = {{"target", measurement.target}, {"operation", measurement.operation}};
  for (const auto& [name, member] : kCountFields) json[name] = measurement.counts.*member;
  for (std::size_t way = 0; way < kWays.size(); ++way) {
    if (const auto time = median(measurement.times[way])) json[kWays[way].field] = rounded(*time);
  }
  return json;
}

Json to_json(const Results& results) {
  Json json = {{"version", kBaselineVersion},  {"refrace", toolchain::kVersion},
               {"machine", results.machine},   {"valgrind", results.valgrind},
               {"threads", results.threads},   {"targets", Json::object()},
               {"measurements", Json::array()}};
  for (const auto& [target, build] : results.builds) {
    json["targets"][target] = {{"compiler", build.compiler}, {"libraries", build.libraries}};
  }
  for (const Measurement& each : results.measurements) json["measurements"] += to_json(each);
  return json;
}

Json to_json(const std::vector<Change>& changes) {
  Json list = Json::array();
  for (const Change& change : changes) {
    Json& json = list.emplace_back(Json{{"target", change.target},
                                        {"operation", change.operation},
                                        {"measure", change.measure},
                                        {"before", rounded(change.before)},
                                        {"after", rounded(change.after)}});
    if (!change.ratio) continue;
    json["ratio_low"] = rounded(change.ratio->low);
    json["ratio_high"] = rounded(change.ratio->high);
  }
  return list;
}

double read_amount(const JsonValue& value) {
  const double amount = value.number();
  if (amount < 0) value.reject("it is negative");
  return amount;
}

Measurement read_measurement(const JsonValue& entry) {
  Measurement measurement{entry.at("target").text(), entry.at("operation").text()};
  for (const auto& [name, member] : kCountFields) {
    measurement.counts.*member = read_amount(entry.at(name));
  }
  for (std::size_t way = 0; way < kWays.size(); ++way) {
    if (const auto time = entry.find(kWays[way].field)) {
      measurement.times[way][0] = read_amount(*time);
    }
  }
  return measurement;
}

}  // namespace

Results read_baseline(const fs::path& file) {
  const JsonValue root = JsonValue::load(file, kBaselineVersion);
  const JsonValue list = root.at("measurements");
  if (!list.is_list() || list.items().empty()) list.reject("expected a list of measurements");
  Results results{root.at("machine").text(), root.at("valgrind").text(),
                  static_cast<unsigned>(std::min(read_amount(root.at("threads")), 1e6))};
  for (const auto& [target, build] : root.at("targets").members()) {
    results.builds[target] = {build.at("compiler").text(), build.at("libraries").texts()};
  }
  for (const JsonValue& entry : list.items()) {
    const Measurement measurement = read_measurement(entry);
    if (!results.builds.contains(measurement.target)) entry.reject("`targets` lacks its target");
    if (results.find(measurement.target, measurement.operation) != nullptr) {
      entry.reject("the operation is given twice");
    }
    results.measurements.push_back(measurement);
  }
  return results;
}

void write_baseline(const fs::path& file, const Results& results) {
  try {
    write_file(file, text_of(to_json(results)));
  } catch (const std::system_error& error) {
    throw UsageError("cannot write " + file.string() + ": " + error.code().message());
  }
}

std::string outcome_json(const Results& results, const Comparison& comparison) {
  Json json = to_json(results);
  json["regressions"] = to_json(comparison.regressions);
  json["improvements"] = to_json(comparison.improvements);
  json["times"] = to_json(comparison.times);
  json["notes"] = comparison.notes;
  return text_of(json);
}

}  // namespace refrace::bench
