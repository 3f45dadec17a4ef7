// One adapter's findings during a night: which of the old ones still fail, and which are new.
#pragma once

#include <functional>
#include <map>

#include "cli/nightly/target_findings.hpp"

namespace refrace {

// Every change is on the disk at once. Throws CannotSave, and NoVerdict.
class FindingTracker {
 public:
  // Remarks go to the record's notes.
  FindingTracker(const Outset& outset, BuiltTarget& built, TargetRecord& record);

  // Replays each stored reproducer, and searches the schedules of those that pass.
  void recheck();

  // For a finding as a search met it, with its source lines. One that no known finding explains is
  // made small by `confirm`, which by default is confirm_and_shrink(). Null for a hang that stays
  // unconfirmed, which is only a note.
  using Confirm = std::function<Finding(Finding)>;
  const FindingRecord* follow_up(Finding found, const Confirm& confirm = {});
  // The same for whatever ended the worker's job. Null too if nothing did.
  const FindingRecord* follow_up(const Worker& worker);

  // Whether one fails that began to on one of these nights.
  bool has_failure_of(Night first, Night last) const;
  // On confirming and shrinking.
  double seconds_spent() const { return seconds_spent_; }

 private:
  struct Diagnosed {
    Finding finding;
    Cause cause;
  };
  // Of findings that had one signature before they were shrunk.
  struct Sightings {
    std::vector<const FindingRecord*> records;
    std::uint64_t count = 0;
    std::uint64_t next_sample = 100;
  };

  // recheck.cpp
  std::optional<OpsFile> runnable_reproducer(const FindingRecord& stored);
  bool is_still(FindingRecord& stored, Finding finding);
  void search_again(FindingRecord& stored, const OpsFile& file);
  void recover(const fs::path& reproducer);

  Diagnosed diagnosed(Finding finding);
  const FindingRecord* explanation_of(const Finding& found) const;
  FindingRecord* find(const Diagnosed& shrunk, bool failing);
  FindingRecord& enter(Diagnosed shrunk);
  void record_failure(FindingRecord& stored, Diagnosed shrunk);

  Outset outset_;
  BuiltTarget& built_;
  TargetRecord& record_;
  TargetFindings findings_;
  // Those that this process has seen fail, each with the operations that it has never done without.
  std::map<const FindingRecord*, OpSet> failing_;
  std::map<std::string, Sightings> by_unshrunk_signature_;
  double seconds_spent_ = 0;
  bool rechecked_ = false;
  bool has_noted_a_hang_ = false;
};

}  // namespace refrace
