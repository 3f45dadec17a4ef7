// What a campaign remembers of each night, and what a later night can learn from that.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/search/accept_list.hpp"
#include "pages/campaign_summary.hpp"

namespace refrace {

// Nights are numbered from 1. Shards that start from one folder agree on the number.
using Night = std::uint32_t;

// The fuzzing of one target in one profile.
struct ProfileRecord {
  std::string profile;
  double seconds = 0;
  // libFuzzer's, in the order in which they were reached. Each point counts the first so many.
  std::vector<std::uint32_t> features;
  // Once the run is superseded, one point and no features: see supersede().
  std::vector<CoveragePoint> curve;
};

struct TargetRecord {
  std::string name;
  std::string given;        // on the command line
  std::uint64_t build = 0;  // equal for nights that ran the same code; 0 if that is not known
  std::string problem;
  std::vector<std::string> notes;
  double seconds = 0;
  std::uint64_t executions = 0;
  std::vector<ProfileRecord> profiles;
  std::vector<std::string> tests;  // the cases of a test; none for an adapter

  Gate gate = Gate::NotRun;
  std::vector<BenchMeasurement> measurements;
  std::vector<TrackedRegression> regressions;  // each night with a gate takes them from the last
  std::vector<BenchChange> gains;
  std::vector<BenchChange> doubtful_gains;  // that came with a finding, and may go with it
};

// One night of one shard. Only that shard writes it.
struct Run {
  enum class State : std::uint8_t {
    Running,   // or killed, if the folder is not locked: the next run there takes it up
    CutShort,  // merged before it had ended
    Interrupted,
    Finished,
  };

  std::string id;
  Night night = 0;
  std::uint32_t shard = 1;
  std::uint32_t shards = 1;
  std::uint64_t seed = 0;
  std::string commit;  // these three as in NightMark
  bool modified = false;
  std::string label;
  State state = State::Running;
  bool superseded = false;     // a later night has started from it
  std::uint64_t revision = 0;  // rises each time that it is saved
  std::int64_t time = 0;       // when it was last saved
  std::string refusal;         // why it did not start
  std::vector<TargetRecord> targets;
  std::vector<KnownFinding> accepted;
  std::uint64_t accepted_revision = 0;  // rises each time that `report` replaces that list
  std::vector<std::string> notes;

  NightMark mark() const { return {night, time, commit, modified, label}; }
};

struct PastNight {
  const Run* run;
  const TargetRecord* target;
};

// The last night before `night` on which the target's gate ran.
std::optional<PastNight> last_gated(const std::vector<Run>& runs, const std::string& target,
                                    Night night);

// Those of the last night before `night` that listed any.
std::vector<std::string> last_tests_of(const std::vector<Run>& runs, const std::string& target,
                                       Night night);

// What is known of a target's past, for a finding that it first shows on some night.
struct Precedent {
  // The last night that searched other code to the end. One that searched this code only missed it.
  std::optional<NightMark> last_good;
  bool code_has_changed = true;  // since the last night that searched it
};
Precedent precedent_of(const std::vector<Run>& runs, const TargetRecord& target,
                       const NightMark& night);

}  // namespace refrace
