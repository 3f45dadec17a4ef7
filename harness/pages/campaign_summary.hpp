// What one or more campaign folders hold, as plain values for the renderers. Any text in it may be
// any bytes. Times are seconds since 1970, UTC.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/finding_view.hpp"

namespace refrace {

// In the order in which reports show them.
enum class Standing : std::uint8_t { New, Returned, Known, Fixed };

// A night, for one who looks for the change that it met.
struct NightMark {
  std::uint32_t night = 0;
  std::int64_t time = 0;  // 0 if it is no longer known
  std::string commit;     // in full; empty if the project is in no git repository
  bool modified = false;  // the working tree differed from that commit
  std::string label;      // of --label
};

// The latest stretch of nights on which a finding or a regression failed.
struct Spell {
  std::optional<NightMark> last_good;  // none if no earlier night had a verdict on it
  NightMark first_bad;
  std::optional<NightMark> fixed;  // the night that ended it
};

// Another way in which one bug shows: a race, say, for a use after free.
struct Symptom {
  std::string signature;
  std::string reproducer;
};

struct TrackedFinding {
  std::string id;  // short, and the same from night to night
  std::string target;
  std::string signature;  // as an --accept file has it
  Standing standing = Standing::New;
  std::optional<std::string> accepted;  // the reason, if it is on the --accept list
  std::int64_t first_seen = 0;
  std::int64_t last_seen = 0;  // failing
  Spell spell;
  std::string reproducer;  // the path for `refrace replay`; it lies in the summary's `folder`
  FindingView view;
  std::vector<Symptom> also_seen_as;

  bool fails() const { return standing != Standing::Fixed && !accepted; }
};

struct CoveragePoint {
  std::int64_t time = 0;
  double searched_seconds = 0;  // on this target and profile, over all nights and shards so far
  std::uint64_t features = 0;   // edges and pairs of accesses, as libFuzzer counts them
};

struct CoverageSeries {
  std::string profile;
  std::vector<CoveragePoint> points;  // oldest first
};

// What the last night did with a target's benchmarks.
enum class Gate : std::uint8_t { NotRun, NewBaseline, Compared };

struct TargetSummary {
  std::string name;
  std::string problem;  // why the last night has no verdict on it: it did not build, say
  // Of the last night, over all shards.
  double seconds = 0;
  std::uint64_t executions = 0;
  std::uint64_t corpus_entries = 0;
  Gate gate = Gate::NotRun;
  std::vector<CoverageSeries> coverage;
  std::vector<std::string> notes;       // what was not checked
  std::vector<std::string> tests = {};  // the cases of a test, which has no corpus and no gate
};

// The cost of one operation.
struct BenchMeasurement {
  std::string target;
  std::string operation;
  double instructions = 0;
  double atomics = 0;
  double allocations = 0;
  std::optional<double> nanoseconds;
  // Nights of release 0.1 did not keep these.
  std::optional<double> locked = {};
  std::optional<double> bytes = {};
};

// Of one count, against the baseline. The measure "missing" is an operation that has gone.
struct BenchChange {
  std::string target;
  std::string operation;
  std::string measure;
  double before = 0;
  double after = 0;
};

// The counts of one target that rose on the same night, and so have one cause.
struct TrackedRegression {
  std::string id;  // short, and the same from night to night
  std::string target;
  Standing standing = Standing::New;
  Spell spell;
  // Never empty. The one that says most comes first, on every night. Once fixed, as they last were.
  std::vector<BenchChange> changes;

  bool fails() const { return standing != Standing::Fixed; }
};

// The counts of one target that fell on the last night. The baseline now has them.
struct BenchGain {
  std::string target;
  std::vector<BenchChange> changes;  // never empty; the one that says most comes first
};

struct BenchNight {
  NightMark mark;
  std::vector<BenchMeasurement> measurements;
};

struct CampaignSummary {
  std::int64_t time = 0;  // when the last night ended
  std::uint32_t nights = 0;
  std::uint32_t shards = 1;
  NightMark tonight;   // the last night. What was fixed on it has this number in `spell.fixed`
  std::string folder;  // as the command was given it
  std::vector<NightMark> history;  // the end of each run so far, in any order
  std::vector<TargetSummary> targets;
  std::vector<TrackedFinding> findings;        // in any order
  std::vector<BenchNight> benchmarks;          // oldest first
  std::vector<TrackedRegression> regressions;  // in any order, and the fixed too
  std::vector<BenchGain> gains;
  std::vector<std::string> problems;  // that fail the night and are no one target's
  std::vector<std::string> notes;     // that do not: a file set aside, say
};

std::string_view name_of(Standing standing);

// Why a night has no verdict on a target or, where `target` is empty, on itself.
struct Problem {
  std::string target;
  std::string cause;
};

// The summary's own and its targets'. That nothing was executed is one too.
std::vector<Problem> problems_of(const CampaignSummary& summary);
// The summary's own, then each target's after its name.
std::vector<std::string> notes_of(const CampaignSummary& summary);
// No finding or regression fails, and there is no problem.
bool passes(const CampaignSummary& summary);
bool has_regressed(const TargetSummary& target, const CampaignSummary& summary);
bool ended_tonight(const Spell& spell, const CampaignSummary& summary);
// Those that fail first, by standing; then the accepted, and last the fixed.
std::vector<const TrackedFinding*> in_reading_order(const CampaignSummary& summary);
// By standing, and then the latest first.
std::vector<const TrackedRegression*> regressions_in_reading_order(const CampaignSummary& summary);
// "accepted", or else its standing.
std::string_view label_of(const TrackedFinding& finding);
// "regressed" while a regression of the target's fails; else "passed", "new baseline" or "not run".
// A test has "none".
std::string_view gate_label(const TargetSummary& target, const CampaignSummary& summary);

// One line: "2 new findings, 1 known benchmark regression; 1 finding fixed, 1 benchmark gain".
std::string print_verdict(const CampaignSummary& summary);
// "Night 3, ended 2026-03-01 04:30 UTC: 1,234 executions of 2 targets in 8 h over 4 shards."
std::string print_extent(const CampaignSummary& summary);
// The case of GoogleTest's that has it, if one does.
std::string case_name_of(const TrackedFinding& finding);
// Its signature, after that case: "Queue.Drains: data-race queue.hpp:12".
std::string print_name(const TrackedFinding& finding);
// The number of its programs, or "none" for a test.
std::string print_corpus(const TargetSummary& target);
// "instructions went from 20 to 25 (+25.0%)"
std::string print_change(const BenchChange& change);
// Of a regression or a gain: "clone: atomics went from 1 to 2 (+100.0%), and 6 more".
std::string print_title(const std::vector<BenchChange>& changes);
// "commit 0a1b2c3d4e with uncommitted changes, label v2", or as much of that as there is.
std::string print_revision(const NightMark& mark);
// "night 3 (2026-03-03, commit 0a1b2c3d4e)"
std::string print_night(const NightMark& mark);
// "since night 3", or "from night 3, fixed on night 5".
std::string print_since(const Spell& spell);
// "since night 3; last good: night 2 (...); first bad: night 3 (...)", or "fixed on night 5 (...);"
// and the same.
std::string print_spell(const Spell& spell);
// "git log GOOD..BAD". Empty unless the two commits are known and differ.
std::string log_command(const Spell& spell);
// Lines for a text report: the spell with its command, and each change.
std::string spell_lines(const Spell& spell);
std::string change_lines(const std::vector<BenchChange>& changes);

}  // namespace refrace
