#include "cli/campaign/records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/campaign/migration.hpp"
#include "cli/campaign/record_json.hpp"
#include "cli/campaign/reproducer_paths.hpp"
#include "text/layout.hpp"

namespace refrace {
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
  return record_path(reproducer_path(folder, found));
}

fs::path path_of(const Folder& folder, const Baseline& baseline) {
  return baseline_path(folder, baseline.target);
}

// Throws UsageError, with the cause.
template <class Record>
Record read_record(const fs::path& file, const std::function<Record(const Json&)>& of_version_1) {
  if (!fs::is_regular_file(file)) throw UsageError("it is not a file");
  const Json json = Json::parse(read_file(file), nullptr, false);
  if (!json.is_object()) throw UsageError("it is not a JSON object");
  try {
    const Json& record = json.at("record");
    const bool is_old = json.at("version") == 1;
    if (!is_old && json.at("version") != kCampaignVersion) {
      throw UsageError(fmt::format("it is not of version 1 to {}", kCampaignVersion));
    }
    if (json.at("checksum") != checksum(record)) throw UsageError("it does not match its checksum");
    return is_old ? of_version_1(record) : record.get<Record>();
  } catch (const Json::exception& error) {
    throw UsageError(clipped(error.what(), kColumns));
  }
}

// In the order of their names. Returns why each of the others could not be read.
template <class Record>
std::map<fs::path, std::string> load_into(std::vector<Record>& records, const Folder& folder,
                                          const fs::path& from,
                                          const std::function<Record(const Json&)>& of_version_1) {
  std::map<fs::path, std::string> unreadable;
  for (const fs::path& file : folder.list(from)) {
    if (file.extension() != ".json") continue;
    try {
      Record record = read_record(file, of_version_1);
      if (path_of(folder, record) != file) throw UsageError("it has been renamed");
      records.push_back(std::move(record));
    } catch (const UsageError& error) {
      unreadable[file] = error.what();
    }
  }
  return unreadable;
}

void set_aside(Folder& folder, const std::map<fs::path, std::string>& unreadable) {
  for (const auto& [file, cause] : unreadable) folder.set_aside(file, cause);
}

}  // namespace

// A run's name starts with its night.
std::vector<Run> load_runs(Folder& folder) {
  std::vector<Run> runs;
  const auto of_version_1 = [&](const Json& record) { return run_of_version_1(record, runs); };
  set_aside(folder, load_into<Run>(runs, folder, folder.runs(), of_version_1));
  return runs;
}

std::vector<Baseline> load_baselines(Folder& folder) {
  std::vector<Baseline> baselines;
  const auto of_version_1 = [](const Json& record) { return record.get<Baseline>(); };
  set_aside(folder, load_into<Baseline>(baselines, folder, folder.baselines(), of_version_1));
  return baselines;
}

StoredFindings load_findings(const Folder& folder, const std::vector<Run>& runs) {
  StoredFindings findings;
  const auto of_version_1 = [&](const Json& record) { return finding_of_version_1(record, runs); };
  for (const fs::path& of_target : folder.list(folder.findings())) {
    findings.unreadable.merge(
        load_into<FindingRecord>(findings.records, folder, of_target, of_version_1));
    for (const fs::path& file : folder.list(of_target)) {
      const fs::path record = record_path(file);
      if (file.extension() == ".ops" &&
          (!fs::exists(record) || findings.unreadable.contains(record))) {
        findings.lone_reproducers.push_back(file);
      }
    }
  }
  return findings;
}

std::optional<FindingRecord> record_beside(const fs::path& reproducer) {
  try {
    return read_record<FindingRecord>(record_path(reproducer), [](const Json& record) {
      return finding_of_version_1(record, {});
    });
  } catch (const UsageError&) {
    return std::nullopt;
  }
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

fs::path record_path(fs::path reproducer) { return reproducer.replace_extension(".json"); }

fs::path baseline_path(const Folder& folder, const std::string& target) {
  return folder.baselines() / (file_name_for(target) + ".json");
}

std::string stored_form(const Run& run) { return dumped(run); }
std::string stored_form(const FindingRecord& found) { return dumped(found); }
std::string stored_form(const Baseline& baseline) { return dumped(baseline); }
std::string as_stored(const std::string& text) { return Json::parse(dumped(text)); }

}  // namespace refrace
