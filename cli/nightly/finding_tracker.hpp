// One target's findings during a night: which of the old ones still fail, and which are new.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "cli/campaign/records.hpp"
#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// Every change is saved at once. Throws CannotSave, and NoVerdict.
class FindingTracker {
 public:
  // `finding_records` may have other targets' too. Remarks go to the record's notes.
  FindingTracker(Folder& folder, BuiltTarget& built, TargetRecord& record, Night night,
                 const std::vector<FindingRecord>& finding_records, Liberties liberties);

  // Replays each stored reproducer, and searches the schedules of those that pass.
  void recheck();

  // For a finding as a search met it, with its source lines. The first of each signature is made
  // small by `confirm`, which by default is confirm_and_shrink().
  using Confirm = std::function<Finding(Finding)>;
  const FindingRecord& follow_up(Finding found, const Confirm& confirm = {});
  // The same for whatever ended the worker's job. Null if nothing did.
  const FindingRecord* follow_up(const Worker& worker);

  bool has_failures() const;
  // On confirming and shrinking.
  double seconds_spent() const { return seconds_spent_; }

 private:
  struct Replayed {
    FindingRecord* stored;
    OpsFile file;
    std::optional<Finding> finding;
  };

  std::optional<OpsFile> runnable_reproducer(const FindingRecord& stored);
  void search_again(FindingRecord& stored, const OpsFile& file);
  bool is_still(FindingRecord& stored, Finding finding);
  void recover_lone_reproducers();
  const FindingRecord* met_before(const Finding& found) const;
  FindingRecord* find(const Finding& finding, bool failing);
  FindingRecord* failing_tonight(const Finding& finding) { return find(finding, true); }
  FindingRecord& enter(Finding finding);
  void make_room();
  void record_failure(FindingRecord& stored, Finding finding);

  Folder& folder_;
  BuiltTarget& built_;
  TargetRecord& record_;
  Night night_;
  Liberties liberties_;
  std::list<FindingRecord> finding_records_;
  std::set<const FindingRecord*> failing_;  // seen to fail by this process
  std::map<std::string, std::vector<const FindingRecord*>> by_unshrunk_signature_;
  double seconds_spent_ = 0;
  bool rechecked_ = false;
};

}  // namespace refrace
