// A target during a night: built, with its corpus, its findings and its record.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "cli/campaign/corpus.hpp"
#include "cli/nightly/finding_tracker.hpp"
#include "report/summary.hpp"

namespace refrace {

class NightTarget {
 public:
  // `record` has its name, and must outlive it.
  NightTarget(std::unique_ptr<BuiltTarget> built, const Outset& outset, TargetRecord& record);

  BuiltTarget& built() { return *built_; }
  TargetRecord& record() { return record_; }
  Corpus& corpus() { return corpus_; }
  FindingTracker& tracker() { return tracker_; }

  // A target that refrace cannot go on with is out for the night, and the others are not.
  bool is_out() const { return !record_.problem.empty(); }
  void attempt(const std::function<void()>& step);

  // Returns how many of them are new tonight.
  std::size_t add_features(Profile profile, std::span<const std::uint32_t> features);
  // Adds to its totals, and to its curve of coverage.
  void add_notes(const Summary& summary);
  void add_effort(Profile profile, double seconds, std::uint64_t executions);

 private:
  ProfileRecord& record_of(Profile profile);

  std::unique_ptr<BuiltTarget> built_;
  TargetRecord& record_;
  Corpus corpus_;
  FindingTracker tracker_;
  bool holds_only_for_x86_ = false;
  std::map<Profile, std::set<std::uint32_t>> features_;
};

using NightTargets = std::vector<std::unique_ptr<NightTarget>>;

// Fails the night, and says so at once.
void set_problem(TargetRecord& record, std::string_view problem);

// Worker::attend(), for workers of several targets. One whose worker is lost is out.
void attend(const std::vector<std::pair<NightTarget*, Worker*>>& running);

}  // namespace refrace
