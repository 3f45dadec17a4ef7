// What a campaign remembers, beside its corpus: its runs, its findings and its baselines.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/campaign/folder.hpp"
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
  std::string given;  // on the command line
  std::string problem;
  std::vector<std::string> notes;
  double seconds = 0;
  std::uint64_t executions = 0;
  std::vector<ProfileRecord> profiles;
  std::vector<BenchMeasurement> measurements;
  std::vector<BenchChange> regressions;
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
  State state = State::Running;
  bool superseded = false;     // a later night has started from it
  std::uint64_t revision = 0;  // rises each time that it is saved
  std::int64_t time = 0;       // when it was last saved
  std::string refusal;         // why it did not start
  std::vector<TargetRecord> targets;
  std::vector<KnownFinding> accepted;
  std::uint64_t accepted_revision = 0;  // rises each time that `report` replaces that list
  std::vector<std::string> notes;
};

// A signature that has been met on a target, and what has become of it.
struct FindingRecord {
  std::string id;
  std::string target;

  Night first_night = 0;
  std::int64_t first_seen = 0;
  std::int64_t last_seen = 0;
  // Each time that it fails gets a number of its own, which the next verdict in that folder
  // settles. So a pass answers only the failures that came before it in its own history: the nights
  // of two folders cannot be compared. This is the observed-remove set of replicated data types.
  std::set<std::uint64_t> unsettled;
  std::set<std::uint64_t> settled;  // the latest
  // The last few nights on which it failed, and on which it had ceased to.
  std::set<Night> failed;
  std::set<Night> passed;

  // As it last failed.
  std::string signature;
  bool confirmed = true;
  std::uint32_t size = 0;          // in operations
  std::vector<std::string> parts;  // see finding_groups.hpp
  std::vector<std::string> clues;
  std::string reproducer;  // .ops text, with paths relative to `directory`
  std::string directory;   // where the campaign ran
  FindingView story;       // named for its key in the stored record

  Night last_failed() const { return *failed.rbegin(); }
  Night last_passed() const { return passed.empty() ? 0 : *passed.rbegin(); }
  bool is_fixed() const { return unsettled.empty(); }
  Standing standing_on(Night night) const;

  void fail_on(Night night);
  void pass_on(Night night);
  // Takes in what another copy of it has been through.
  void add_history(const FindingRecord& copy);
};

// What `refrace bench --save` wrote.
struct Baseline {
  std::string target;
  Night night = 0;
  std::string text;
};

// These set damaged files aside.
std::vector<Run> load_runs(Folder& folder);
std::vector<FindingRecord> load_finding_records(Folder& folder);
std::vector<Baseline> load_baselines(Folder& folder);

// Of all targets: ".json" for the records, ".ops" for the reproducers.
std::vector<fs::path> finding_files(const Folder& folder, const char* extension);
// The reproducers that have no record among `finding_records`. It was damaged, or was never
// written.
std::vector<fs::path> lone_reproducers(const Folder& folder,
                                       const std::vector<FindingRecord>& finding_records);
// A reproducer whose paths are relative to `from`, for a file in `to`. Throws ParseError.
std::string rebased_reproducer(const std::string& text, const fs::path& from, const fs::path& to);

// These throw CannotSave.
void save(const Folder& folder, const Run& run);
void save(const Folder& folder, const FindingRecord& found);
void save(const Folder& folder, const Baseline& baseline);

void remove(const Folder& folder, const FindingRecord& found);
// Those that are superseded, and too old for the charts.
void remove_old_runs(const Folder& folder, std::vector<Run>& runs);

fs::path reproducer_path(const Folder& folder, const FindingRecord& found);
fs::path baseline_path(const Folder& folder, const std::string& target);

// The file's contents. Comparing them settles any tie between two copies.
std::string stored_form(const Run& run);
std::string stored_form(const FindingRecord& found);
std::string stored_form(const Baseline& baseline);
// As it comes back from a file, which holds only valid UTF-8.
std::string as_stored(const std::string& text);

// Adds what `refrace bench --json` printed. Returns false if it is something else.
bool read_bench_output(const std::string& output, TargetRecord& target);

}  // namespace refrace
