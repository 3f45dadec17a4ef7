// The start of a night: what has become of the findings of earlier ones.
#include <fmt/format.h>

#include <utility>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/nightly/finding_tracker.hpp"
#include "cli/search/older_reproducer.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"
#include "report/older_signatures.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kRunsPerSearch = 1000;
// Of a program whose finding is to be called fixed.
constexpr int kCleanSearches = 8;

JobRequest search_of(const OpsFile& file, Liberties liberties, std::uint64_t seed) {
  JobRequest request{.seed = seed, .liberties = liberties, .random_runs = kRunsPerSearch};
  request.job.assign("replay");
  request.liberties.weak_memory |= file.conditions.weak_memory;
  return request;
}

}  // namespace

void FindingTracker::recheck() {
  struct Replayed {
    FindingRecord* stored;
    OpsFile file;
    std::optional<Finding> finding;
  };
  std::vector<Replayed> changed;
  for (FindingRecord& stored : findings_.records()) {
    if (interrupted()) return;
    show_progress(fmt::format("{}: replaying {}", record_.name, stored.id));
    std::optional<OpsFile> file = runnable_reproducer(stored);
    if (!file) continue;
    std::optional<Finding> finding = replay_stored(built_, *file, profile_named(file->profile));
    // The schedule that a search gives for an older file has more switches than it needs.
    if (finding && stored_signature(*finding) == stored.signature && !is_older_reproducer(*file)) {
      Diagnosed again = diagnosed(*std::exchange(finding, std::nullopt));
      if (could_have_become(stored.cause, again.cause)) {
        record_failure(stored, std::move(again));
        continue;
      }
    }
    changed.push_back({&stored, std::move(*file), std::move(finding)});
  }
  for (auto& [stored, file, finding] : changed) {
    if (finding) is_still(*stored, std::move(*finding));
  }
  for (const auto& [stored, file, finding] : changed) search_again(*stored, file);
  for (const fs::path& reproducer : findings_.lone_reproducers()) {
    if (interrupted()) return;
    recover(reproducer);
  }
  rechecked_ = true;
}

std::optional<OpsFile> FindingTracker::runnable_reproducer(const FindingRecord& stored) {
  OpsFile file = parse_ops(stored.reproducer);
  std::string lacking;
  if (!file.test.empty()) {
    lacking = "the test " + file.test;
  } else if ((file.program.ops_used() & ~built_.supported()).any()) {
    lacking = "one of its operations";
  } else if (!built_.allows(profile_named(file.profile))) {
    lacking = "the " + file.profile + " profile";
  } else {
    return file;
  }
  if (!stored.is_fixed()) {
    record_.notes.push_back(fmt::format(
        "{} could not be replayed, and stands as it was: this run lacks {}", stored.id, lacking));
  }
  return std::nullopt;
}

// Lines move when a file is edited. A failure of the same kind in the same program is the same
// finding, unless it is another's, or turns out to need something else.
bool FindingTracker::is_still(FindingRecord& stored, Finding finding) {
  const std::string now = stored_signature(finding);
  const bool has_moved = now != stored.signature;
  if (has_moved &&
      (!kind_means(stored.story.kind, finding.kind) || explanation_of(finding) != nullptr)) {
    return false;
  }
  Diagnosed shrunk = diagnosed(confirm_and_shrink(built_, finding, outset_.liberties));
  if (!could_have_become(stored.cause, shrunk.cause) ||
      (!has_moved && are_apart(stored.cause, shrunk.cause) && find(shrunk, true) != nullptr)) {
    by_unshrunk_signature_[now].records.push_back(&enter(std::move(shrunk)));
    return false;
  }
  // An accept list knows it by this signature.
  if (stored_signature(shrunk.finding) != now || !shrunk.finding.confirmed) {
    shrunk.finding = std::move(finding);
  }
  record_failure(stored, std::move(shrunk));
  return true;
}

// A schedule that passes or diverges proves nothing: a change may only have moved the bug's window.
void FindingTracker::search_again(FindingRecord& stored, const OpsFile& file) {
  constexpr int kMostCutShort = 150;
  constexpr std::uint64_t kEnoughBetweenFailures = 200;
  constexpr int kCostOfAHang = 50;
  const int searches = stored.is_fixed() ? 1 : kCleanSearches;
  Profile profile = profile_named(file.profile);
  JobRequest request =
      search_of(file, outset_.liberties, mix(outset_.night.night, fingerprint(stored.id)));

  const FindingRecord* in_the_way = nullptr;
  int clean = 0;
  int cut_short = 0;
  std::uint64_t executions = 0;
  while (clean < searches && cut_short < kMostCutShort) {
    if (interrupted() || failing_.contains(&stored)) return;
    show_progress(fmt::format("{}: searching the schedules of {}", record_.name, stored.id));
    ++request.seed;
    Worker& worker = built_.replay_worker(profile);
    const std::uint64_t executions_before = worker.record().statistics.executions;
    worker.run(request, print_ops(file));
    executions += worker.record().statistics.executions - executions_before;
    std::optional<Finding> found = examine(worker);
    if (found) add_source_lines(*found, worker);
    if (!found || is_false_alarm(built_, *found)) {
      ++clean;
      continue;
    }
    cut_short += found->hung ? kCostOfAHang : 1;
    if (explanation_of(*found) == nullptr) {
      std::optional<Finding> replayed = replay(built_, found->observed.file, profile);
      if (replayed && is_still(stored, std::move(*replayed))) return;
    }
    // Another bug's race may end every schedule, and this finding does not need the race check.
    const bool can_look_past = found->kind == FindingKind::DataRace &&
                               stored.story.kind != name_of(FindingKind::DataRace) &&
                               built_.allows(Profile::Memory);
    const FindingRecord* other = follow_up(std::move(*found));
    if (other == nullptr) continue;
    in_the_way = other;
    if (can_look_past) {
      profile = Profile::Memory;
    } else if (stored.is_fixed()) {
      return;
    }
  }
  if (failing_.contains(&stored) || stored.is_fixed()) return;
  if (clean == 0 && executions < cut_short + kEnoughBetweenFailures) {
    record_.notes.push_back(
        fmt::format("{} stands as it was: {} ends its program too early to tell", stored.id,
                    in_the_way != nullptr ? in_the_way->id : "a hang"));
    return;
  }
  findings_.record_pass(stored);
}

// One that cannot be run stays, and fails the night.
void FindingTracker::recover(const fs::path& reproducer) {
  OpsFile file;
  try {
    file = load_ops(reproducer);
    require_support(built_, file, reproducer);
  } catch (const UsageError&) {
    return;
  }
  const Profile profile =
      file.profile.empty() ? built_.profiles().front() : profile_named(file.profile);
  if (file.program.size() == 0 || !built_.allows(profile)) return;

  std::optional<Finding> finding = replay_stored(built_, file, profile);
  const FindingRecord* found = finding ? &enter(diagnosed(std::move(*finding))) : nullptr;
  for (int search = 1; search <= kCleanSearches && found == nullptr; ++search) {
    Worker& worker = built_.replay_worker(profile);
    worker.run(search_of(file, outset_.liberties, search), print_ops(file));
    found = follow_up(worker);
  }
  findings_.settle(reproducer, found);
}

}  // namespace refrace
