#include "cli/bench/baseline.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/base/errors.hpp"
#include "cli/base/json_file.hpp"
#include "cli/bench/statistics.hpp"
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
  if (const auto& rough = measurement.counts.rough_atomics) json["rough_atomics"] = *rough;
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
  if (const auto rough = entry.find("rough_atomics")) {
    measurement.counts.rough_atomics = read_amount(*rough);
  }
  for (std::size_t way = 0; way < kWays.size(); ++way) {
    if (const auto time = entry.find(kWays[way].field)) {
      measurement.times[way][0] = read_amount(*time);
    }
  }
  return measurement;
}

// A baseline names one machine for all its times.
void carry_over(Measurement measurement, const Results& from, Results& to) {
  if (from.machine != to.machine || from.threads != to.threads) measurement.times = {};
  to.measurements.push_back(std::move(measurement));
}

// Today's counts of `old`, if it has only the rough count of atomics and that is not the true one.
const Counts* recounted(const Measurement& old, const Results& fresh) {
  const Measurement* now = fresh.find(old.target, old.operation);
  if (old.counts.rough_atomics || now == nullptr) return nullptr;
  const Counts& counts = now->counts;
  return counts.rough_atomics.value_or(counts.atomics) != counts.atomics ? &counts : nullptr;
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
    write_file(file, print_baseline(results));
  } catch (const std::system_error& error) {
    reject_write(file, error.code());
  }
}

std::string print_baseline(const Results& results) { return text_of(to_json(results)); }

std::string results_json(const Results& results, const Comparison& comparison) {
  Json json = to_json(results);
  json["regressions"] = to_json(comparison.regressions);
  json["improvements"] = to_json(comparison.improvements);
  json["times"] = to_json(comparison.times);
  json["notes"] = comparison.notes;
  return text_of(json);
}

Results replace_measured(const Results& old, Results fresh, const Effort& effort) {
  const std::map<std::string, Build> measured = fresh.builds;
  for (const Measurement& each : old.measurements) {
    const Build& then = old.builds.at(each.target);
    if (const auto now = measured.find(each.target); now != measured.end()) {
      if (effort.covers(each.operation)) continue;
      if (now->second.compiler != then.compiler) {
        throw UsageError(fmt::format(
            "--save: the baseline has {} from another compiler, {}; save it without --only",
            each.target, then.compiler));
      }
    }
    fresh.builds.emplace(each.target, then);
    carry_over(each, old, fresh);
  }
  return fresh;
}

void restate_atomics(Results& baseline, const Results& fresh) {
  for (Measurement& old : baseline.measurements) {
    const Counts* now = recounted(old, fresh);
    if (now == nullptr) continue;
    double& then = old.counts.atomics;
    // The surplus may have come with this very rise.
    if (then < std::min(now->atomics, *now->rough_atomics)) continue;
    then = std::max(0.0, rounded(then + now->atomics - *now->rough_atomics));
  }
}

bool fill_gaps(Results& baseline, const Results& fresh) {
  bool changed = false;
  for (Measurement& old : baseline.measurements) {
    const Counts* now = recounted(old, fresh);
    if (now == nullptr || now->rough_atomics > old.counts.atomics) continue;
    old.counts.atomics = now->atomics;
    old.counts.rough_atomics = now->rough_atomics;
    changed = true;
  }
  for (const auto& [target, now] : fresh.builds) {
    Build& then = baseline.builds[target];
    if (then.compiler == now.compiler) continue;
    then = now;
    changed = true;
    for (Measurement& old : baseline.measurements) {
      const Measurement* same = fresh.find(target, old.operation);
      if (old.target == target && same != nullptr)
        old.counts.instructions = same->counts.instructions;
    }
  }
  for (const Measurement& each : fresh.measurements) {
    if (baseline.find(each.target, each.operation) != nullptr) continue;
    carry_over(each, fresh, baseline);
    changed = true;
  }
  return changed;
}

}  // namespace refrace::bench
