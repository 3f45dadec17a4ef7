// One target's findings during a night: which of the old ones still fail, and which are new.
#pragma once

#include <functional>
#include <list>
#include <map>

#include "cli/nightly/records.hpp"
#include "cli/subject.hpp"
#include "report/finding.hpp"

namespace refrace {

// Every change is saved at once. Throws CannotSave, and NoVerdict.
class Casebook {
 public:
  // `cases` may have other targets' too. Remarks go to the record's notes.
  Casebook(Folder& folder, Subject& subject, TargetRecord& record, Night night,
           const std::vector<Case>& cases, bool weak_memory);

  // Replays each stored reproducer, and searches the schedules of those that pass.
  void recheck();

  // For a finding as a search met it, with its source lines. The first of each signature is made
  // small by `confirm`, which by default is confirm_and_shrink().
  using Confirm = std::function<Finding(Finding)>;
  const Case& follow_up(Finding found, const Confirm& confirm = {});
  // The same for whatever ended the worker's job. Null if nothing did.
  const Case* follow_up(const Worker& worker);

  bool has_failures() const;
  // On confirming and shrinking.
  double seconds_spent() const { return seconds_spent_; }

 private:
  struct Replayed {
    Case* stored;
    OpsFile file;
    std::optional<Finding> finding;
  };

  std::optional<OpsFile> runnable_reproducer(const Case& stored);
  void search_again(Case& stored, const OpsFile& file);
  bool is_still(Case& stored, Finding finding);
  void recover_lone_reproducers();
  const Case* met_before(const Finding& found) const;
  Case* find(const Finding& finding, bool failing);
  Case* failing_tonight(const Finding& finding) { return find(finding, true); }
  Case& enter(Finding finding);
  void make_room();
  void record_failure(Case& stored, Finding finding);

  Folder& folder_;
  Subject& subject_;
  TargetRecord& record_;
  Night night_;
  bool weak_memory_;
  std::list<Case> cases_;
  std::set<const Case*> failing_;  // seen to fail by this process
  std::map<std::string, std::vector<const Case*>> by_unshrunk_signature_;
  double seconds_spent_ = 0;
  bool rechecked_ = false;
};

}  // namespace refrace
