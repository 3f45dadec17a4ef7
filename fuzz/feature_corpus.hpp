// For each feature, how often it has come up, and one way to reach it: a program, and the schedule
// up to that point. The search goes back to the rarest, so its effort spreads evenly over features
// and not over programs (after FairFuzz: Lemieux and Sen, ASE 2018).
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "program/schedule.hpp"
#include "sched/interleaving_coverage.hpp"

namespace refrace {

class FeatureCorpus {
 public:
  struct Entry {
    std::shared_ptr<const Program> program;
    Schedule schedule;
    Conditions conditions;
    Position point = {};  // just after the feature: see Moment
    std::uint16_t feature = 0;
  };
  struct Run {
    const Program& program;
    std::size_t size;  // of that
    std::span<const Decision> schedule;
    const Conditions& conditions;
    bool is_worth_keeping;
  };

  FeatureCorpus(InterleavingCoverage& coverage, std::uint64_t seed)
      : coverage_(coverage), random_(seed) {}

  // The parent of the next input, or null if that should be a new program.
  const Entry* pick();
  // After each run.
  void add(const Run& run);
  // Features that are looked for in only one run of so many.
  void add_sampled(const Run& run, std::span<const Feature> features, std::uint32_t one_in);
  // After the runs of each input.
  void end_input(std::uint64_t steps);

 private:
  struct Tally {
    std::uint32_t hits = 0;
    std::uint32_t entry = 0;  // counted from 1
    std::uint32_t size = 0;   // of its program
  };

  bool should_replace(const Tally& tally, const Run& run, const Feature& feature);
  void keep(const Run& run, const Feature& feature);

  InterleavingCoverage& coverage_;
  Random random_;
  std::vector<Tally> tallies_ = std::vector<Tally>(Feature::kIds);
  std::vector<Entry> entries_;
  // In steps, which new programs earn and children spend. The first thousand runs or so are all of
  // new programs, which find most bugs soonest.
  std::int64_t credit_ = -100'000;
  std::uint64_t runs_ = 0;
  std::uint64_t inputs_since_news_ = 0;
  std::optional<std::uint16_t> aim_;        // the feature whose entry this input comes from
  std::shared_ptr<const Program> program_;  // this input's, once an entry has it
};

}  // namespace refrace
