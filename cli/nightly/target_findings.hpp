// The records of one target's findings, as a night changes them.
#pragma once

#include <list>
#include <map>

#include "cli/campaign/records.hpp"
#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// What a night starts from.
struct Outset {
  Folder& folder;
  NightMark night;
  const std::vector<Run>& past;
  const StoredFindings& findings;  // of all targets
  Liberties liberties;
};

// Every change is on the disk at once. Throws CannotSave.
class TargetFindings {
 public:
  TargetFindings(const Outset& outset, const BuiltTarget& built, const TargetRecord& record);

  // Those that fail come first, and of those the small ones.
  std::list<FindingRecord>& records() { return records_; }
  const std::list<FindingRecord>& records() const { return records_; }

  // Deletes the oldest fixed one if there are too many. Throws NoVerdict if none is fixed.
  void make_room();
  FindingRecord& add(Finding finding, Cause cause);
  void record_failure(FindingRecord& stored, Finding finding, Cause cause);
  void record_pass(FindingRecord& stored);

  // Those whose records are lost or damaged.
  std::vector<fs::path> lone_reproducers() const;
  // For one of those, once it has been run. `found` is what it gave, or null.
  void settle(const fs::path& lone_reproducer, const FindingRecord* found);

 private:
  std::string free_id(const Finding& finding, const Cause& cause) const;
  void set_aside_unreadable(const fs::path& record);

  Outset outset_;
  const BuiltTarget& built_;
  std::string target_;
  Precedent precedent_;
  std::list<FindingRecord> records_;
  std::map<fs::path, std::string> unreadable_;
};

// As a record has it.
std::string stored_signature(const Finding& finding);

}  // namespace refrace
