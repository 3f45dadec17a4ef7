// The findings of a test's files during a night. Each is one case's, even where two cases fail on
// one line.
#pragma once

#include <set>

#include "cli/nightly/target_findings.hpp"

namespace refrace {

// Throws CannotSave, and NoVerdict.
class TestTracker {
 public:
  // Remarks go to the record's notes.
  TestTracker(const Outset& outset, BuiltTarget& built, TargetRecord& record);

  // Notes the findings that stand because none of these cases is theirs.
  void note_orphans(const std::vector<std::string>& tests);
  // Replays each stored reproducer of the case.
  void recheck(const std::string& test);

  // Whether it has failed so tonight, which makes shrinking needless.
  bool knows(const Finding& found) const;
  // For one that has been shrunk.
  void enter(Finding finding);

  // The reproducers of the case that passed, and whose findings have not come up since. An edit
  // renumbers the steps, so that alone proves nothing.
  std::vector<OpsFile> in_doubt(const std::string& test) const;
  // A search has shown that those are fixed.
  void acquit(const std::string& test);
  // No search could tell.
  void leave_standing(const std::string& test, const std::string& why);

 private:
  struct Reproducer {
    OpsFile file;
    FindingRecord* stored = nullptr;
    fs::path lone = {};  // if it has no record
  };

  std::vector<Reproducer> reproducers_of(const std::string& test);
  bool is_searched_in(Profile profile) const;
  bool is_open(const Reproducer& reproducer) const;
  void follow_up(const Reproducer& reproducer, Finding found);
  FindingRecord* record_of(const Finding& finding);
  FindingRecord& store(Finding finding, FindingRecord* stored);
  void note_standing(const FindingRecord* stored, const std::string& why);

  BuiltTarget& built_;
  TargetRecord& record_;
  Liberties liberties_;
  TargetFindings findings_;
  std::set<const FindingRecord*> failing_;  // tonight
  // Their reproducers fail elsewhere now, and an edit may have moved another onto their lines.
  std::set<const FindingRecord*> displaced_;
  std::vector<Reproducer> passed_;
};

}  // namespace refrace
