// One worker that fuzzes one target in one profile, a turn at a time. Every finding ends its job,
// so it must also decide how the next job can get further.
#pragma once

#include "cli/nightly/night_target.hpp"
#include "cli/search/options.hpp"
#include "program/random.hpp"

namespace refrace {

class FuzzWorker {
 public:
  struct Turn {
    std::uint64_t executions = 0;
    std::size_t growth = 0;  // features that no program of the corpus had reached
  };

  FuzzWorker(NightTarget& night_target, Profile profile, const SearchOptions& options,
             fs::path scratch, std::uint64_t seed);

  NightTarget& night_target() { return night_target_; }
  Worker& worker() { return *worker_; }

  void begin_turn(std::uint64_t executions);
  // Once the worker is no longer running. Saves the new programs, and follows up a finding.
  Turn end_turn();

 private:
  std::uint64_t programs_of_job() const;
  bool should_restart() const;
  void start_job(std::uint64_t executions_per_turn);
  std::vector<std::string> next_programs();
  std::size_t harvest();
  void job_ended(const FindingRecord* found);
  void avoid_one_more(const OpSet& in_finding);

  NightTarget& night_target_;
  const SearchOptions& options_;
  fs::path scratch_;
  std::unique_ptr<Worker> worker_;
  Random random_;
  std::uint64_t executions_before_turn_ = 0;

  // The job under way.
  bool has_job_ = false;
  bool avoids_ = false;
  std::uint64_t programs_before_job_ = 0;
  std::uint64_t executions_before_job_ = 0;
  std::size_t given_ = 0;

  // The next job gets so many entries of the corpus, from here on.
  std::size_t to_give_ = SIZE_MAX;
  std::size_t next_entry_;

  OpSet avoided_;
  // Jobs that avoid operations run this up, and those that do not pay it off.
  double owed_to_all_ops_ = 0;
};

}  // namespace refrace
