// What a campaign remembers, beside its corpus, as files: its runs, its findings and its baselines.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/campaign/finding_record.hpp"
#include "cli/campaign/folder.hpp"
#include "cli/campaign/run_record.hpp"

namespace refrace {

// What `refrace bench --save` wrote.
struct Baseline {
  std::string target;
  Night night = 0;
  std::string text;
};

struct StoredFindings {
  std::vector<FindingRecord> records;
  // With the cause. Each stays where it is, and no night passes, until its finding is recorded
  // anew.
  std::map<fs::path, std::string> unreadable;
  // Those that have no record that can be read.
  std::vector<fs::path> lone_reproducers;
};

// These set damaged files aside.
std::vector<Run> load_runs(Folder& folder);
std::vector<Baseline> load_baselines(Folder& folder);

StoredFindings load_findings(const Folder& folder, const std::vector<Run>& runs);
// The record of a reproducer in a campaign's folder, if it is one and has one.
std::optional<FindingRecord> record_beside(const fs::path& reproducer);

// These throw CannotSave.
void save(const Folder& folder, const Run& run);
void save(const Folder& folder, const FindingRecord& found);
void save(const Folder& folder, const Baseline& baseline);

void remove(const Folder& folder, const FindingRecord& found);
// Those that are superseded, and too old for the charts.
void remove_old_runs(const Folder& folder, std::vector<Run>& runs);

fs::path reproducer_path(const Folder& folder, const FindingRecord& found);
fs::path record_path(fs::path reproducer);
fs::path baseline_path(const Folder& folder, const std::string& target);

// The file's contents. Comparing them settles any tie between two copies.
std::string stored_form(const Run& run);
std::string stored_form(const FindingRecord& found);
std::string stored_form(const Baseline& baseline);
// As it comes back from a file, which holds only valid UTF-8.
std::string as_stored(const std::string& text);

}  // namespace refrace
