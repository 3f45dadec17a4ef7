#include "cli/campaign/records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>
#include <random>

#include "cli/base/errors.hpp"
#include "cli/targets/catalogue.hpp"
#include "program/ops_file.hpp"
#include "text/layout.hpp"

namespace refrace {

using Json = nlohmann::ordered_json;

// nlohmann's own macro, for its ordered type.
#define REFRACE_STORED_AS_JSON(Type, ...)                                      \
  static void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  static void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {  \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }

static void to_json(Json& json, const BenchMeasurement& cost) {
  json = {{"target", cost.target},
          {"operation", cost.operation},
          {"instructions", cost.instructions},
          {"atomics", cost.atomics},
          {"allocations", cost.allocations}};
  if (cost.nanoseconds) json["nanoseconds"] = *cost.nanoseconds;
}

static void from_json(const Json& json, BenchMeasurement& cost) {
  cost = {json.at("target"),  json.at("operation"),   json.at("instructions"),
          json.at("atomics"), json.at("allocations"), std::nullopt};
  if (json.contains("nanoseconds")) cost.nanoseconds = json.at("nanoseconds").get<double>();
}

NLOHMANN_JSON_SERIALIZE_ENUM(Run::State, {{Run::State::CutShort, "cut short"},
                                          {Run::State::Running, "running"},
                                          {Run::State::Interrupted, "interrupted"},
                                          {Run::State::Finished, "finished"}})
REFRACE_STORED_AS_JSON(BenchChange, target, operation, measure, before, after)
REFRACE_STORED_AS_JSON(CoveragePoint, time, searched_seconds, features)
REFRACE_STORED_AS_JSON(KnownFinding, pattern, reason, place)
REFRACE_STORED_AS_JSON(ProfileRecord, profile, seconds, features, curve)
REFRACE_STORED_AS_JSON(TargetRecord, name, given, problem, notes, seconds, executions, profiles,
                       measurements, regressions)
REFRACE_STORED_AS_JSON(Run, id, night, shard, shards, seed, state, superseded, revision, time,
                       refusal, targets, accepted, accepted_revision, notes)
REFRACE_STORED_AS_JSON(FindingRecord, id, target, first_night, first_seen, last_seen, unsettled,
                       settled, failed, passed, signature, confirmed, size, parts, clues,
                       reproducer, directory, story)
REFRACE_STORED_AS_JSON(Baseline, target, night, text)

namespace {

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string checksum(const Json& record) {
  return fmt::format("{:016x}", fingerprint(dumped(record)));
}

// Damage can leave valid JSON, so a record carries its checksum.
std::string sealed(const Json& record) {
  return dumped(
             {{"version", kCampaignVersion}, {"checksum", checksum(record)}, {"record", record}}) +
         "\n";
}

fs::path path_of(const Folder& folder, const Run& run) {
  return folder.runs() / (file_name_for(run.id) + ".json");
}

fs::path path_of(const Folder& folder, const FindingRecord& found) {
  return reproducer_path(folder, found).replace_extension(".json");
}

fs::path path_of(const Folder& folder, const Baseline& baseline) {
  return baseline_path(folder, baseline.target);
}

Json unsealed(const fs::path& file) {
  if (!fs::is_regular_file(file)) throw UsageError("it is not a file");
  const Json json = Json::parse(read_file(file), nullptr, false);
  if (!json.is_object()) throw UsageError("it is not a JSON object");
  if (json.at("version") != kCampaignVersion) {
    throw UsageError(fmt::format("it is not of version {}", kCampaignVersion));
  }
  if (json.at("checksum") != checksum(json.at("record"))) {
    throw UsageError("it does not match its checksum");
  }
  return json.at("record");
}

template <class Record>
void load_into(std::vector<Record>& records, Folder& folder, const fs::path& from) {
  for (const fs::path& file : folder.list(from)) {
    if (file.extension() != ".json") continue;
    try {
      auto record = unsealed(file).get<Record>();
      if (path_of(folder, record) != file) throw UsageError("it has been renamed");
      records.push_back(std::move(record));
    } catch (const Json::exception& error) {
      folder.set_aside(file, clipped(error.what(), kColumns));
    } catch (const UsageError& error) {
      folder.set_aside(file, error.what());
    }
  }
}

template <class Number>
void keep_last(std::set<Number>& numbers, std::size_t kept) {
  while (numbers.size() > kept) numbers.erase(numbers.begin());
}

// Merging a folder so old that its failure is forgotten only makes the next night check it again.
void forget_the_distant_past(FindingRecord& found) {
  constexpr std::size_t kNightsKept = 4;
  constexpr std::size_t kSettledKept = 512;
  keep_last(found.failed, kNightsKept);
  keep_last(found.passed, kNightsKept);
  keep_last(found.settled, kSettledKept);
}

// The time comes first only so that the oldest are forgotten first.
std::uint64_t number_for_a_failure() {
  return static_cast<std::uint64_t>(std::time(nullptr)) << 32 | std::random_device()();
}

}  // namespace

Standing FindingRecord::standing_on(Night night) const {
  if (is_fixed()) return Standing::Fixed;
  if (first_night >= night) return Standing::New;
  if (last_failed() < night || failed.size() < 2) return Standing::Known;
  const auto pass = passed.upper_bound(*std::next(failed.rbegin()));
  return pass != passed.end() && *pass < last_failed() ? Standing::Returned : Standing::Known;
}

void FindingRecord::fail_on(Night night) {
  settled.merge(std::exchange(unsettled, {number_for_a_failure()}));
  failed.insert(night);
  forget_the_distant_past(*this);
}

void FindingRecord::pass_on(Night night) {
  settled.merge(std::exchange(unsettled, {}));
  // The run that we took up may have seen it fail, before the code was corrected.
  if (failed.erase(night) != 0) failed.insert(night - 1);
  passed.insert(night);
  forget_the_distant_past(*this);
}

void FindingRecord::add_history(const FindingRecord& copy) {
  first_night = std::min(first_night, copy.first_night);
  first_seen = std::min(first_seen, copy.first_seen);
  last_seen = std::max(last_seen, copy.last_seen);
  settled.insert(copy.settled.begin(), copy.settled.end());
  unsettled.insert(copy.unsettled.begin(), copy.unsettled.end());
  std::erase_if(unsettled, [&](std::uint64_t failure) { return settled.contains(failure); });
  failed.insert(copy.failed.begin(), copy.failed.end());
  passed.insert(copy.passed.begin(), copy.passed.end());
  forget_the_distant_past(*this);
}

std::vector<Run> load_runs(Folder& folder) {
  std::vector<Run> runs;
  load_into(runs, folder, folder.runs());
  return runs;
}

std::vector<FindingRecord> load_finding_records(Folder& folder) {
  std::vector<FindingRecord> finding_records;
  for (const fs::path& of_target : folder.list(folder.findings())) {
    load_into(finding_records, folder, of_target);
  }
  return finding_records;
}

std::vector<Baseline> load_baselines(Folder& folder) {
  std::vector<Baseline> baselines;
  load_into(baselines, folder, folder.baselines());
  return baselines;
}

std::vector<fs::path> finding_files(const Folder& folder, const char* extension) {
  std::vector<fs::path> files;
  for (const fs::path& of_target : folder.list(folder.findings())) {
    std::ranges::copy_if(folder.list(of_target), std::back_inserter(files),
                         [&](const fs::path& file) { return file.extension() == extension; });
  }
  return files;
}

std::vector<fs::path> lone_reproducers(const Folder& folder,
                                       const std::vector<FindingRecord>& finding_records) {
  std::set<fs::path> recorded;
  for (const FindingRecord& found : finding_records)
    recorded.insert(reproducer_path(folder, found));
  std::vector<fs::path> lone = finding_files(folder, ".ops");
  std::erase_if(lone, [&](const fs::path& file) { return recorded.contains(file); });
  return lone;
}

std::string rebased_reproducer(const std::string& text, const fs::path& from, const fs::path& to) {
  OpsFile file = parse_ops(text);
  const auto rebased = [&](const Arguments& arguments) {
    return with_relative_paths(with_absolute_paths(arguments, from), to);
  };
  // Unlike a path, the name of a built-in target has no slash: see reference_to().
  if (file.target.find('/') != std::string::npos) file.target = rebased({file.target})[0];
  file.flags = rebased(file.flags);
  return print_ops(file);
}

void save(const Folder& folder, const Run& run) { folder.write(path_of(folder, run), sealed(run)); }

// Each of the two files is enough to bring the other back.
void save(const Folder& folder, const FindingRecord& found) {
  const fs::path path = reproducer_path(folder, found);
  // A folder may have come from another machine, where the project lay elsewhere. It is then taken
  // to lie where we run.
  std::error_code unreadable;
  const fs::path from = fs::is_directory(found.directory, unreadable) ? found.directory : ".";
  folder.write(path, rebased_reproducer(found.reproducer, from, path.parent_path()));
  folder.write(path_of(folder, found), sealed(found));
}

void save(const Folder& folder, const Baseline& baseline) {
  folder.write(path_of(folder, baseline), sealed(baseline));
}

void remove(const Folder& folder, const FindingRecord& found) {
  fs::remove(reproducer_path(folder, found));
  fs::remove(path_of(folder, found));
}

void remove_old_runs(const Folder& folder, std::vector<Run>& runs) {
  constexpr Night kNightsKept = 90;
  Night last = 0;
  for (const Run& run : runs) last = std::max(last, run.night);
  const auto is_old = [&](const Run& run) {
    return run.superseded && run.night + kNightsKept <= last;
  };
  for (const Run& run : runs) {
    if (is_old(run)) fs::remove(path_of(folder, run));
  }
  std::erase_if(runs, is_old);
}

fs::path reproducer_path(const Folder& folder, const FindingRecord& found) {
  return folder.findings() / file_name_for(found.target) / (file_name_for(found.id) + ".ops");
}

fs::path baseline_path(const Folder& folder, const std::string& target) {
  return folder.baselines() / (file_name_for(target) + ".json");
}

std::string stored_form(const Run& run) { return dumped(run); }
std::string stored_form(const FindingRecord& found) { return dumped(found); }
std::string stored_form(const Baseline& baseline) { return dumped(baseline); }
std::string as_stored(const std::string& text) { return Json::parse(dumped(text)); }

bool read_bench_output(const std::string& output, TargetRecord& target) {
  try {
    const Json json = Json::parse(output);
    json.at("measurements").get_to(target.measurements);
    json.value("regressions", Json::array()).get_to(target.regressions);
    for (const Json& note : json.value("notes", Json::array())) target.notes.push_back(note);
  } catch (const Json::exception&) {
    return false;
  }
  for (BenchMeasurement& cost : target.measurements) cost.target = target.name;
  for (BenchChange& regression : target.regressions) regression.target = target.name;
  return true;
}

}  // namespace refrace
